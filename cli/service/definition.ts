export interface Service {
  name: 'hub' | 'sidecar';
  /** The program and its arguments. */
  command: string[];
  env: Record<string, string>;
}

/** A service as one service manager wants it. */
export interface Definition {
  path: string;
  text: string;
  /** The shell lines that start it now and at every boot or login, or start it anew. */
  steps: string[];
}

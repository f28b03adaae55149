/** The credentials of the API. A `reader` is an agent token made with `--read`; it may do all that an `agent` may. */
export type CredentialKind = 'agent' | 'reader' | 'device' | 'button' | 'admin';

/** `GET /api/me` */
export interface Identity {
  kind: CredentialKind;
  id: string;
  name: string;
  version: string;
  /** The hub's clock. */
  now: string;
  publicUrl?: string;
}

/** `POST /api/pairing-codes` */
export interface PairingCode {
  /** Shown as `ABCD-EFGH`; case, spaces and dashes do not matter when it is typed. */
  code: string;
  /** `…/#pair=CODE`. The fragment keeps the code out of proxies' logs, and opening the link spends nothing. */
  url: string;
  expiresAt: string;
}

/** An item of `GET /api/devices`, and the reply of `POST /api/pair`. */
export interface Device {
  id: string;
  name: string;
  pairedAt: string;
  lastSeenAt: string;
  /** The address that it paired from. */
  baseUrl: string;
}

/** An item of `GET /api/tokens`. `POST /api/tokens` adds `token`, which is shown that once. */
export interface AgentToken {
  id: string;
  name: string;
  read: boolean;
  createdAt: string;
  lastUsedAt?: string;
}

/** An item of `GET /api/audit`. */
export interface AuditEntry {
  id: number;
  at: string;
  /** As in `event.answer`, `device.pair`, `token.revoke`, `settings.change`. */
  action: string;
  actor: string;
  subject: string;
  detail?: string;
}

/** What `serve` saves as `hub.json` in `NOTIFY_HOME`, so that commands on the hub's machine need no settings. */
export interface LocalHub {
  url: string;
  token: string;
  readToken: string;
}

export const localHubFile = 'hub.json';
/** Holds the generated admin token, unless `NOTIFY_ADMIN_TOKEN` gives one. */
export const adminTokenFile = 'admin-token';

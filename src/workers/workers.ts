import type { HubSession } from '../contract/session.ts';
import type { Presenting } from '../live/present.ts';

export interface Workers {
  /** Synchronous: the worker with this id, if the id is a worker's. */
  describe(ownerId: string): HubSession['worker'];
  stop(): Promise<void>;
}

export async function startWorkers(_hub: Presenting): Promise<Workers> {
  return { describe: () => undefined, stop: async () => {} };
}

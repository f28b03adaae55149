import type { StoredEvent } from '../store/queries/read-events.ts';

/** Whether a decision's deadline, or the end of a send's delivery, has come. Its state may not say so yet. */
export function hasRunOut({ expiresAt }: Pick<StoredEvent, 'expiresAt'>, now: number): boolean {
  return expiresAt !== null && expiresAt <= now;
}

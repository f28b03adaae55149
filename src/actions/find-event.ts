import { unknownEvent } from '../contract/errors.ts';
import { isEventId } from '../contract/ids.ts';
import { readEvent, type StoredEvent } from '../store/queries/read-events.ts';
import type { Store } from '../store/store.ts';

/** Given an owner, anyone else's event is as unknown as one that does not exist. */
export async function findEvent(store: Store, id: string, owner?: string): Promise<StoredEvent> {
  const event = isEventId(id) ? await readEvent(store.db, id) : undefined;
  if (!event || (owner !== undefined && event.owner !== owner)) throw unknownEvent(id);
  return event;
}

/** A pending decision, or a send whose buttons are live. */
export function takesAnswer({
  kind,
  hasButtons,
  closedAt,
}: Pick<StoredEvent, 'kind' | 'hasButtons' | 'closedAt'>): boolean {
  return closedAt === null && (kind !== 'send' || hasButtons);
}

/** Waits are stamped every 20 s, so an agent that has missed two stamps is gone. */
export const waiterGoneMs = 45_000;

/** Whether a tap on a send's buttons would still reach its waiter, which starts just after the send. */
export function hasWaiter(event: StoredEvent, now: number): boolean {
  const heardAt = event.waitedAt ?? (event.hasButtons ? event.createdAt : 0);
  return now - heardAt < waiterGoneMs;
}

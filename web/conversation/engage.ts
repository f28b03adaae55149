import type { HubEvent } from '../../src/contract/event.ts';
import type { InboxScope } from '../../src/contract/inbox.ts';
import { online } from '../data/connection.ts';
import { canBeSeen } from '../data/event-rules.ts';
import { markSeen } from '../data/inbox.ts';
import { flashError } from '../ui/flash.tsx';

/** Opening something from a list is engaging with it. Offline it still opens, and stays unseen. */
export function engage(scope: InboxScope): void {
  if (online.peek()) markSeen('engaged', scope).catch(flashError);
}

export function engageWith(event: HubEvent): void {
  if (canBeSeen(event)) engage({ ids: [event.id] });
}

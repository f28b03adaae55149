import type { Verdict } from '../contract/event.ts';
import type { Core } from '../hub.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';

export interface Delivery {
  /** Synchronous and cheap: it runs for every publish (`phone`) and for every event on the feed (`screen`). */
  verdict(event: StoredEvent, audience: 'phone' | 'screen', now: number): Verdict;
  stop(): Promise<void>;
}

export async function startDelivery(_core: Core): Promise<Delivery> {
  return { verdict: () => ({ action: 'send' }), stop: async () => {} };
}

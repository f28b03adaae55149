import { markShown } from '../store/queries/deliveries.ts';
import { listDestinations, updateDestination } from '../store/queries/destinations.ts';
import type { Store } from '../store/store.ts';
import { subscriptionOf } from './twin-routes.ts';

/** Word has come back from a destination: that it showed an event or, without one, only that it is there. */
export function confirmDelivery(
  store: Store,
  from: { deviceId: string } | { id: string },
  eventId: string | undefined,
  now: number,
): Promise<void> {
  return store.writer.write(async (tx) => {
    const id = 'id' in from ? from.id : subscriptionOf(await listDestinations(tx.db), from.deviceId)?.id;
    if (id === undefined) return;
    await updateDestination(tx, id, { confirmedAt: now });
    if (eventId) await markShown(tx, eventId, id, now);
  });
}

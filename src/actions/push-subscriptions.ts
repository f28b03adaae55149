import type { PushSubscriptionBody } from '../contract/push.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import { insertDestination, listDestinations, updateDestination } from '../store/queries/destinations.ts';
import type { Store } from '../store/store.ts';
import { removeWithin } from './destinations.ts';
import { startAfresh } from './lost-destinations.ts';
import { mintRowId } from './secrets.ts';
import { subscriptionOf } from './twin-routes.ts';

/** Gives a device this subscription in place of any other. The app repeats it at every start. */
export function subscribe(store: Store, device: Actor, body: PushSubscriptionBody, now: number): Promise<string> {
  const config = { url: body.endpoint, keys: body.keys };
  return store.writer.write(async (tx) => {
    const all = await listDestinations(tx.db);
    const own = subscriptionOf(all, device.id);
    if (own && JSON.stringify(own.config) === JSON.stringify(config)) return own.id;
    // A browser that paired again keeps its endpoint, and must not be pushed twice.
    const earlier = all.find((one) => one !== own && one.channel === 'webpush' && one.config.url === config.url);
    if (earlier) await removeWithin(tx, device, earlier, now);
    await recordAudit(tx, device, { at: now, action: 'destination.subscribe', subject: device.name });
    if (own) {
      await updateDestination(tx, own.id, { config });
      await startAfresh(tx, own.id, now);
      return own.id;
    }
    const id = mintRowId('dst_');
    const { takes } = all.find(({ deviceId }) => deviceId === device.id) ?? {};
    const { id: deviceId, name } = device;
    await insertDestination(tx, { id, channel: 'webpush', name, deviceId, config, takes, createdAt: now });
    return id;
  });
}

export function unsubscribe(store: Store, device: Actor, now: number): Promise<void> {
  return store.writer.write(async (tx) => {
    const own = subscriptionOf(await listDestinations(tx.db), device.id);
    if (own) await removeWithin(tx, device, own, now);
  });
}

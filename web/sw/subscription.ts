// Runs in the page and in the service worker.
import type { Destination } from '../../src/contract/destinations.ts';
import type { PushKey } from '../../src/contract/push.ts';

type CallHub = <Reply>(method: 'GET' | 'POST', path: string, body?: unknown) => Promise<Reply>;

/** Chromium waits for ever when it cannot reach its push service. */
const subscribeMs = 20_000;

function keyBytes(base64url: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64url.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0));
}

async function renew(push: PushManager, key: Uint8Array<ArrayBuffer>): Promise<PushSubscription> {
  await (await push.getSubscription())?.unsubscribe();
  return new Promise((resolve, reject) => {
    setTimeout(reject, subscribeMs, new DOMException('its push service did not answer', 'TimeoutError'));
    push.subscribe({ userVisibleOnly: true, applicationServerKey: key }).then(resolve, reject);
  });
}

/** Two tabs that changed the subscription at once would each end the other's. */
export function withSubscriptionLock(change: () => Promise<unknown>): Promise<unknown> {
  return navigator.locks.request('push-subscription', change);
}

/**
 * Gives the hub a subscription that works. One that is missing, was made for another key of the hub's, or has been
 * disowned by the push service is replaced.
 */
export async function ensureSubscription(push: PushManager, callHub: CallHub): Promise<Destination> {
  const enrol = (subscription: PushSubscription): Promise<Destination> =>
    callHub('POST', '/api/push/subscriptions', subscription.toJSON());

  const key = keyBytes((await callHub<PushKey>('GET', '/api/push/key')).publicKey);
  const held = await push.getSubscription();
  const heldKey = new Uint8Array(held?.options.applicationServerKey ?? new ArrayBuffer(0));
  const destination = held && heldKey.join() === key.join() && (await enrol(held));
  return destination && destination.health !== 'dead' ? destination : enrol(await renew(push, key));
}

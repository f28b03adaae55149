import { signal } from '@preact/signals';
import type { Destination } from '../../src/contract/destinations.ts';
import { ApiError } from '../../src/contract/errors.ts';
import { api } from '../data/api.ts';
import { readStored, writeStored } from '../data/stored.ts';
import { isIosTab } from '../pairing/platform.ts';
import { ensureSubscription, withSubscriptionLock } from '../sw/subscription.ts';

export type PushState =
  | { is: 'checking' | 'needs-https' | 'needs-install' | 'unsupported' | 'blocked' | 'off' }
  | { is: 'failed'; problem: string }
  | { is: 'on'; destination: Destination };

/** Holds `on` once the hub has a subscription, and `off` once the person has turned it off. */
const choiceKey = 'push';
const workerPatienceMs = 30_000;

/** Whether push has worked here, and was not turned off by choice. */
export function wasOn(): boolean {
  return readStored(choiceKey) === 'on';
}

function obstacle(): PushState | undefined {
  if (!isSecureContext) return { is: 'needs-https' };
  if (isIosTab) return { is: 'needs-install' };
  if (!('serviceWorker' in navigator && 'PushManager' in window && 'Notification' in window))
    return { is: 'unsupported' };
  if (Notification.permission === 'denied') return { is: 'blocked' };
  return Notification.permission === 'default' || readStored(choiceKey) === 'off' ? { is: 'off' } : undefined;
}

/** Of this browser. An obstacle is known at once; a subscription takes the service worker and the hub to confirm. */
export const pushState = signal<PushState>(obstacle() ?? { is: 'checking' });

function activeRegistration(): Promise<ServiceWorkerRegistration> {
  return new Promise((resolve, reject) => {
    setTimeout(reject, workerPatienceMs, new Error('its service worker did not start'));
    navigator.serviceWorker.ready.then(resolve);
  });
}

function describe(error: Error): string {
  if (error instanceof ApiError) return error.message;
  const advice =
    'brave' in navigator
      ? 'Turn on "Use Google services for push messaging" in Brave\'s privacy settings.'
      : 'A private window, a VPN or a content blocker can be the cause.';
  return `This browser could not subscribe: ${error.message.replace(/\.$/, '')}. ${advice}`;
}

/** Brings the hub's subscription for this device in line with the browser's, mending either. It asks for nothing. */
export async function syncPush(): Promise<void> {
  const blocked = obstacle();
  if (blocked) {
    pushState.value = blocked;
    // The permission was taken away, and the hub should not go on believing in this device.
    if (wasOn()) await api('DELETE', '/api/push/subscriptions').catch(() => {});
    return;
  }
  try {
    const { pushManager } = await activeRegistration();
    await withSubscriptionLock(async () => {
      // It may have been turned off while this waited its turn.
      pushState.value = obstacle() ?? { is: 'on', destination: await ensureSubscription(pushManager, api) };
      if (pushState.peek().is === 'on') writeStored(choiceKey, 'on');
    });
  } catch (error) {
    // Neither says anything about the subscription, and this runs again once they pass.
    if (error instanceof ApiError && ['unavailable', 'unauthorized'].includes(error.code)) return;
    pushState.value = { is: 'failed', problem: describe(error as Error) };
  }
}

/** Safari and Firefox ask for the permission only straight from a tap, so nothing may be awaited before this. */
export async function turnPushOn(): Promise<void> {
  const permission = await Notification.requestPermission();
  if (!wasOn()) writeStored(choiceKey, undefined);
  await syncPush();
  if (permission === 'default') throw new Error('The browser asks whether to allow notifications. Choose Allow.');
}

export async function turnPushOff(): Promise<void> {
  await withSubscriptionLock(async () => {
    await api('DELETE', '/api/push/subscriptions');
    writeStored(choiceKey, 'off');
    pushState.value = { is: 'off' };
    const registration = await navigator.serviceWorker.getRegistration();
    await (await registration?.pushManager.getSubscription())?.unsubscribe();
  });
}

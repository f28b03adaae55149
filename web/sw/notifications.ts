import { ApiError } from '../../src/contract/errors.ts';
import type { HubEvent } from '../../src/contract/event.ts';
import { isDealtWith, type Kept, type Plan } from './notification-plan.ts';
import { appUrl, callHub, worker } from './scope.ts';

let lastTurn: Promise<unknown> = Promise.resolve();

/** Chromium forgets a notification if the list is read while that one is on its way up, so the two take turns. */
function inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
  const turn = lastTurn.then(step);
  lastTurn = turn.catch(() => {});
  return turn;
}

/** `navigate` is for a browser that opens a declarative push's link by itself. */
export function show({ title, ...options }: Plan, navigate?: string): Promise<void> {
  // Without `renotify`, a reminder would replace the first push in silence.
  const all = { ...options, navigate, renotify: true, icon: appUrl('icon-192.png'), badge: appUrl('badge.png') };
  return inTurn(() => worker.registration.showNotification(title, all));
}

async function isStale({ id }: Kept): Promise<boolean> {
  try {
    return isDealtWith(await callHub<HubEvent>('GET', `/api/events/${id}`), Date.now());
  } catch (error) {
    if (error instanceof ApiError && error.code === 'not_found') return true;
    throw error;
  }
}

/** The tags of pushes being handled. If a push ends with nothing on show, the browser counts it as silent. */
export const arriving: string[] = [];

/**
 * Closes the notifications of what has been dealt with anywhere. The report of a failed tap stays until the app is
 * open, since nothing else would tell the person.
 */
export async function closeStale({ appIsOpen }: { appIsOpen: boolean }): Promise<void> {
  const shown = await inTurn(() => worker.registration.getNotifications());
  await Promise.allSettled(
    shown.map(async (notification, at) => {
      const { tag, data } = notification as { tag: string; data: Kept | null };
      // Safari ignores tags, and stacks up what should have been replaced. The list is oldest first.
      if (tag && shown.findLastIndex((other) => other.tag === tag) > at) return notification.close();
      if (arriving.includes(tag) || (!appIsOpen && (!data || data.report))) return;
      const stale = !data || (await isStale(data));
      if (stale && !arriving.includes(tag)) notification.close();
    }),
  );
}

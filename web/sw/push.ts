import type { Inbox } from '../../src/contract/inbox.ts';
import type { PushPayload } from '../../src/contract/push.ts';
import { type Plan, type Pushed, planPush, unreadablePush } from './notification-plan.ts';
import { arriving, closeStale, show } from './notifications.ts';
import { callHub, worker } from './scope.ts';

/** A browser that knows Declarative Web Push has parsed the payload, and hands over the notification that it made. */
type AnyPushEvent = PushEvent & { notification?: Pushed | null };

function planOf({ notification, data }: AnyPushEvent): Plan {
  const { maxActions = 0 } = Notification as { maxActions?: number };
  try {
    return planPush(notification ?? ((data as PushMessageData).json() as PushPayload).notification, maxActions);
  } catch {
    return unreadablePush;
  }
}

export async function updateBadge(): Promise<void> {
  if (!('setAppBadge' in worker.navigator)) return;
  const { counts } = await callHub<Inbox>('GET', '/api/inbox');
  await worker.navigator.setAppBadge(counts.needsYou);
}

/**
 * Every push shows a notification, first and whatever else is true: Safari ends the subscription at the third that
 * does not. Holding a push back is the hub's job.
 */
export async function onPush(event: AnyPushEvent): Promise<void> {
  const plan = planOf(event);
  arriving.push(plan.tag);
  try {
    await show(plan, event.notification?.navigate);
    await Promise.allSettled([
      plan.data && callHub('POST', `/api/events/${plan.data.id}/shown`, {}),
      closeStale({ appIsOpen: false }),
      updateBadge(),
    ]);
  } finally {
    arriving.splice(arriving.indexOf(plan.tag), 1);
  }
}

import type { PushPayload } from '../../src/contract/push.ts';
import { type Plan, type Pushed, planPush, unreadablePush } from './notification-plan.ts';
import { arriving, closeStale, show } from './notifications.ts';
import { callHub, worker } from './scope.ts';

/** A browser that knows Declarative Web Push has parsed the payload, and hands over the notification that it made. */
type AnyPushEvent = PushEvent & { notification?: Pushed | null };

function read({ notification, data }: AnyPushEvent): { plan: Plan; badge?: number } {
  const { maxActions = 0 } = Notification as { maxActions?: number };
  try {
    const pushed = notification ?? ((data as PushMessageData).json() as PushPayload).notification;
    return { plan: planPush(pushed, maxActions), badge: pushed.app_badge };
  } catch {
    return { plan: unreadablePush };
  }
}

/**
 * Every push shows a notification, first and whatever else is true: Safari ends the subscription at the third that
 * does not. Holding a push back is the hub's job.
 */
export async function onPush(event: AnyPushEvent): Promise<void> {
  const { plan, badge } = read(event);
  arriving.push(plan.tag);
  try {
    await show(plan, event.notification?.navigate);
    await Promise.allSettled([
      plan.data && callHub('POST', `/api/events/${plan.data.id}/shown`, {}),
      closeStale({ appIsOpen: false }),
      // A browser that parsed the payload has set the badge too.
      badge !== undefined && worker.navigator.setAppBadge?.(badge),
    ]);
  } finally {
    arriving.splice(arriving.indexOf(plan.tag), 1);
  }
}

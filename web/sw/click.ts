import type { ApiError } from '../../src/contract/errors.ts';
import type { Inbox } from '../../src/contract/inbox.ts';
import type { ToPage } from './messages.ts';
import { type Kept, planFailedTap, type Tap } from './notification-plan.ts';
import { show } from './notifications.ts';
import { appUrl, callHub, isAppPage, worker } from './scope.ts';

const retryAfterMs = 1000;
const pageReplyMs = 750;
const pageTries = 4;

/** Asking the page keeps its state, where navigating it would load it afresh. One that is still loading says nothing. */
async function askToOpen(page: WindowClient, url: string): Promise<boolean> {
  for (let tries = 0; tries < pageTries; tries++) {
    const opened = await new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      setTimeout(resolve, pageReplyMs);
      page.postMessage({ type: 'open', url } satisfies ToPage, [port2]);
    });
    if (opened) return true;
  }
  return false;
}

/** A page of the app opens in the window that the app already has, if any. */
async function open(url: string): Promise<unknown> {
  const windows = isAppPage(url) ? await worker.clients.matchAll({ type: 'window', includeUncontrolled: true }) : [];
  const page = windows.find((candidate) => isAppPage(candidate.url));
  if (!page) return worker.clients.openWindow(url);
  const [, asked] = await Promise.all([page.focus().catch(() => {}), askToOpen(page, url)]);
  if (asked) return;
  // After a forced reload a page is out of the worker's control, and cannot be navigated.
  const controlled = (await worker.clients.matchAll()).some(({ id }) => id === page.id);
  return controlled ? page.navigate(url) : worker.clients.openWindow(url);
}

/** A decision opens at this browser's own address for the hub, where it is paired, even if the public one differs. */
function linkOf(kept: Kept | null): string {
  if (!kept) return appUrl('./');
  if (kept.kind !== 'send') return appUrl(`?${kept.kind}=${kept.id}`);
  return (!kept.report && kept.url) || appUrl(`?event=${kept.id}`);
}

/** A phone that has just woken may have no network for a moment. The same answer twice is harmless. */
async function answer({ id }: Kept, { token, text }: Tap): Promise<void> {
  const send = (): Promise<unknown> => callHub('POST', `/api/events/${id}/answer`, { text }, token);
  await send().catch(async (error: ApiError) => {
    if (error.code !== 'unavailable') throw error;
    await new Promise((resolve) => setTimeout(resolve, retryAfterMs));
    await send();
  });
}

/** `reply` is what was typed into the notification, where the system offers that. */
function tapOf({ notification, action, reply }: NotificationEvent & { reply?: string | null }): Tap | undefined {
  const tap = (notification.data as Kept | null)?.taps?.[action];
  if (action !== 'reply') return tap;
  return tap && reply?.trim() ? { ...tap, text: reply } : undefined;
}

async function updateBadge(): Promise<void> {
  if (!('setAppBadge' in worker.navigator)) return;
  const { counts } = await callHub<Inbox>('GET', '/api/inbox');
  await worker.navigator.setAppBadge(counts.needsYou);
}

export async function onClick(event: NotificationEvent): Promise<void> {
  const { notification } = event;
  const kept: Kept | null = notification.data;
  const tap = tapOf(event);
  notification.close();
  if (kept && tap) {
    await answer(kept, tap).catch((error) => show(planFailedTap(kept, notification.body, tap, error)));
  } else {
    const seen = kept?.kind === 'send' && callHub('POST', '/api/inbox/seen', { level: 'engaged', ids: [kept.id] });
    await Promise.allSettled([open(linkOf(kept)), seen]);
  }
  await updateBadge().catch(() => {});
}

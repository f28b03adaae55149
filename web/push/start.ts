import { effect } from '@preact/signals';
import { hubUrl } from '../data/api.ts';
import { now } from '../data/clock.ts';
import { online, paired } from '../data/connection.ts';
import { inboxReady } from '../data/inbox.ts';
import { allEvents } from '../data/store.ts';
import type { ToPage, ToWorker } from '../sw/messages.ts';
import { isDealtWith } from '../sw/notification-plan.ts';
import { navigate } from '../ui/route.ts';
import { visible } from '../ui/visibility.ts';
import { syncPush } from './push-state.ts';
import { offerUpdates } from './update.ts';

function tidy(): void {
  navigator.serviceWorker?.ready.then(({ active }) => active?.postMessage({ type: 'tidy' } satisfies ToWorker));
}

/** Takes a notification down as soon as its event is dealt with, here or on another device. */
function tidyOnChange(): void {
  let live: string[] = [];
  effect(() => {
    const still = new Set(allEvents.value.flatMap((event) => (isDealtWith(event, now.peek()) ? [] : event.id)));
    if (live.some((id) => !still.has(id))) tidy();
    live = [...still];
  });
}

function onWorkerMessage({ data, ports }: MessageEvent<ToPage>): void {
  if (data.type !== 'open') return;
  navigate(data.url);
  ports[0]?.postMessage('opened');
}

/** Registers the service worker, and checks the subscription each time that the app opens or comes back. */
export function startPush(): void {
  effect(() => {
    if (!(paired.value && inboxReady.value && online.value && visible.value)) return;
    syncPush();
    tidy();
  });
  // Missing on plain http.
  if (!navigator.serviceWorker) return;
  navigator.serviceWorker.addEventListener('message', onWorkerMessage);
  navigator.serviceWorker
    .register(hubUrl('service-worker.js'))
    .then(offerUpdates)
    // The app works without one, and turning push on says that it is missing.
    .catch(() => {});
  tidyOnChange();
  // On a desktop the permission is changed beside the address, with the page still in view.
  navigator.permissions.query({ name: 'notifications' }).then(
    (permission) => permission.addEventListener('change', syncPush),
    () => {},
  );
}

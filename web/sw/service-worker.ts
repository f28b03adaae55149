import { keepAppFiles, serveAppFile } from './app-shell.ts';
import { onClick } from './click.ts';
import type { ToWorker } from './messages.ts';
import { closeStale } from './notifications.ts';
import { onPush } from './push.ts';
import { callHub, worker } from './scope.ts';
import { ensureSubscription, withSubscriptionLock } from './subscription.ts';

keepAppFiles();
worker.addEventListener('activate', (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener('fetch', serveAppFile);
worker.addEventListener('push', (event) => event.waitUntil(onPush(event)));
worker.addEventListener('notificationclick', (event) => event.waitUntil(onClick(event)));

worker.addEventListener('pushsubscriptionchange', (event) => {
  event.waitUntil(withSubscriptionLock(() => ensureSubscription(worker.registration.pushManager, callHub)));
});

worker.addEventListener('message', (event) => {
  const { type } = event.data as ToWorker;
  if (type === 'take-over') event.waitUntil(worker.skipWaiting());
  if (type === 'tidy') event.waitUntil(closeStale({ appIsOpen: true }));
});

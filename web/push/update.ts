import type { ToWorker } from '../sw/messages.ts';
import { flash } from '../ui/flash.tsx';
import { visible } from '../ui/visibility.ts';

const checkEveryMs = 30 * 60_000;

function reloadInto(worker: ServiceWorker): void {
  // Another tab may have let it take over already.
  if (worker.state !== 'installed') location.reload();
  worker.addEventListener('statechange', () => location.reload(), { once: true });
  worker.postMessage({ type: 'take-over' } satisfies ToWorker);
}

/** Offers each new version, and never reloads by itself. Drafts are saved as they are typed, so they outlive it. */
export function offerUpdates(registration: ServiceWorkerRegistration): void {
  let withdraw: (() => void) | undefined;

  function offer(): void {
    const { waiting, active } = registration;
    if (!waiting || !active) return;
    withdraw?.();
    const action = { label: 'Reload', run: () => reloadInto(waiting) };
    withdraw = flash('A new version is ready', { action, ms: Infinity });
  }

  function follow(): void {
    const { installing } = registration;
    installing?.addEventListener('statechange', () => installing.state === 'installed' && offer());
  }

  function check(): void {
    if (visible.peek()) registration.update().catch(() => {});
  }

  offer();
  follow();
  registration.addEventListener('updatefound', follow);
  // A browser looks for one only at a navigation, and an installed app may stay open for weeks without any.
  document.addEventListener('visibilitychange', check);
  setInterval(check, checkEveryMs);
}

import { computed, effect } from '@preact/signals';
import { type PresenceReport, presenceTiming } from '../../src/contract/policy.ts';
import { api } from '../data/api.ts';
import { online } from '../data/connection.ts';
import { inboxReady } from '../data/inbox.ts';
import { route } from '../ui/route.ts';
import { usedWithin, visible } from '../ui/visibility.ts';

const recentlyUsed = usedWithin(presenceTiming.idleMs);

/** As text, so that it changes only when the report does. */
const report = computed(() => {
  const { page, id } = route.value;
  const looking = visible.value && recentlyUsed.value && page !== 'settings' && page !== 'search';
  const view = page === 'home' ? {} : { [page]: id };
  return JSON.stringify((looking ? { active: true, ...view } : { active: false }) satisfies PresenceReport);
});

/** Tells the hub what is being looked at, so that it holds the push for that. If a report is lost, the push goes out. */
export function reportPresence(): void {
  let wasActive = false;
  effect(() => {
    if (!inboxReady.value || !online.value) return;
    const body: PresenceReport = JSON.parse(report.value);
    const send = (): unknown => api('POST', '/api/presence', body, { keepalive: true }).catch(() => {});
    // A tab that was never in use must not end the presence of another tab of this device.
    if (body.active || wasActive) send();
    wasActive = body.active;
    const timer = body.active ? setInterval(send, presenceTiming.repeatMs) : undefined;
    return () => clearInterval(timer);
  });
}

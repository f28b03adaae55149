import type { Core } from '../hub.ts';
import { type Loop, startLoop } from '../loop.ts';
import { expireEvents, nextDeadline } from '../store/queries/update-events.ts';

/** Deadlines live in the database, so they hold across a restart, and any replica may be the one to apply them. */
export function startExpiry({ store, log }: Core): Loop {
  const loop = startLoop(log, 'expiry', async () => {
    const deadline = (await nextDeadline(store.db)) ?? Number.POSITIVE_INFINITY;
    const now = Date.now();
    if (deadline > now) return deadline - now;
    await store.writer.write((tx) => expireEvents(tx, now));
    return 0;
  });
  store.signals.on('deadline', (deadlines) => {
    if (!deadlines) loop.wake();
    for (const deadline of deadlines ?? []) loop.wake(Number(deadline) - Date.now());
  });
  return loop;
}

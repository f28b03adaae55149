import { setImmediate as nextTurn } from 'node:timers/promises';
import { applyRetention, retentionSettings } from '../actions/apply-retention.ts';
import { MB } from '../contract/limits.ts';
import type { Core } from '../hub.ts';
import { type Loop, startLoop } from '../loop.ts';
import { isDeletionPaused } from '../store/deletion-pause.ts';
import { feedHead } from '../store/queries/feed.ts';
import { weighLooseUploads } from '../store/queries/retention.ts';
import { listTables, vacuum } from '../store/queries/upkeep.ts';

const idleEveryMs = 3_600_000;
/** While events keep coming it rests this many times as long as it ran, within these bounds. */
const rest = { times: 100, leastMs: 10_000, mostMs: 60_000 };
/** Deleting writes too little WAL for the embedded upkeep to notice, so this share of a limit brings a vacuum. */
const vacuumShare = 0.05;

export function startRetention({ store, log }: Core): Loop {
  const stopping = new AbortController();
  const limitsNow = (): string => JSON.stringify(store.settings.get(retentionSettings));
  let last = { at: Date.now(), restMs: rest.leastMs, stored: '', limits: limitsNow() };
  let unvacuumed = 0;

  async function run(): Promise<void> {
    const { maxEvents, maxMegabytes } = store.settings.get(retentionSettings);
    const deleted = await applyRetention(store, Date.now(), stopping.signal);
    if (deleted.events || deleted.bytes) log.info(deleted, 'retention deleted old events or uploads');
    unvacuumed += Math.max(deleted.events / maxEvents, deleted.bytes / MB / maxMegabytes);
    if (store.kind !== 'embedded' || unvacuumed < vacuumShare) return;
    unvacuumed = 0;
    for (const table of await listTables(store.db)) {
      if (!stopping.signal.aborted) await nextTurn().then(() => vacuum(store.db, table));
    }
  }

  const loop = startLoop(
    log,
    'retention',
    async () => {
      await store.settings.reload();
      const stored = `${await feedHead(store.db)} ${await weighLooseUploads(store.db)}`;
      const [limits, start] = [limitsNow(), Date.now()];
      const dueInMs = last.at + (stored === last.stored ? idleEveryMs : last.restMs) - start;
      // An upload raises no signal, so it is looked for.
      if (limits === last.limits && dueInMs > 0) return Math.min(dueInMs, rest.mostMs);
      if (!isDeletionPaused(store)) await run();
      if (isDeletionPaused(store)) return rest.leastMs;
      const restMs = Math.min(Math.max((Date.now() - start) * rest.times, rest.leastMs), rest.mostMs);
      last = { at: Date.now(), restMs, stored, limits };
      return restMs;
    },
    rest.leastMs,
  );
  store.signals.on('settings', () => loop.wake());
  store.signals.on('changed', () => loop.wake(rest.leastMs));
  return {
    wake: loop.wake,
    stop() {
      stopping.abort();
      return loop.stop();
    },
  };
}

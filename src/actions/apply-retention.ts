// Retention works out what to keep, from the most precious event down, and deletes what finds no room. An event thus
// goes only when enough better ones were seen, so any number of replicas may do this at once without deleting too much.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MB } from '../contract/limits.ts';
import { defaultRetention, type RetentionSettings, type StorageUse } from '../contract/retention.ts';
import { isDeletionPaused } from '../store/deletion-pause.ts';
import { feedHead } from '../store/queries/feed.ts';
import {
  type Amount,
  deleteEvents,
  deleteIdleSessions,
  deleteOldAudit,
  type Horizon,
  listShare,
  ranks,
  type Share,
  type Weighed,
  weighStretch,
} from '../store/queries/retention.ts';
import type { Section } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';

export const retentionSettings: Section<RetentionSettings> = { name: 'retention', defaults: defaultRetention };

const dayMs = 86_400_000;
const uncollectedDays = 30;
const leastAuditDays = 365;
/** PGlite works on the hub's own thread, so these bound how long any request waits for retention. */
const stretchEvents = 2000;
const step: Amount = { events: 250, bytes: 8 * MB };

function horizonOf({ readDays }: RetentionSettings, now: number): Horizon {
  return { answeredAfter: now - uncollectedDays * dayMs, readBefore: now - readDays * dayMs };
}

/** Newest first. */
async function weighHistory(store: Store, horizon: Horizon, signal?: AbortSignal): Promise<Share[]> {
  const shares: Share[] = [];
  for (let before = Number.MAX_SAFE_INTEGER; !signal?.aborted; await nextTurn()) {
    const stretch = await weighStretch(store.db, horizon, before, stretchEvents);
    if (stretch.length === 0) break;
    shares.push(...stretch);
    before = Math.min(...stretch.map(({ firstSeq }) => firstSeq));
  }
  return shares;
}

export async function measureStorage(store: Store, now: number): Promise<StorageUse> {
  const shares = await weighHistory(store, horizonOf(defaultRetention, now));
  const total = (of: keyof Amount): number => shares.reduce((sum, share) => sum + share[of], 0);
  const oldestAt = shares.reduce((oldest, share) => Math.min(oldest, share.oldestAt), now);
  return {
    events: total('events'),
    bytes: total('bytes'),
    oldestAt: shares.length ? new Date(oldestAt).toISOString() : undefined,
  };
}

function* inSteps(events: Weighed[]): Generator<Weighed[]> {
  for (let at = 0; at < events.length; ) {
    const from = at;
    for (let bytes = 0; at < events.length && at - from < step.events && bytes < step.bytes; at++) {
      bytes += events[at]?.bytes ?? 0;
    }
    yield events.slice(from, at);
  }
}

/** Resolves to how much it set out to delete. It stops early when `signal` aborts or a backup begins. */
export async function applyRetention(store: Store, now: number, signal?: AbortSignal): Promise<Amount> {
  const limits = store.settings.get(retentionSettings);
  const horizon = horizonOf(limits, now);
  const upTo = await feedHead(store.db);
  const shares = await weighHistory(store, horizon, signal);
  const room: Amount = { events: limits.maxEvents, bytes: limits.maxMegabytes * MB };
  const deleted: Amount = { events: 0, bytes: 0 };
  const take = (events: number, bytes: number): boolean => {
    room.events -= events;
    room.bytes -= bytes;
    return room.events >= 0 && room.bytes >= 0;
  };
  // Asked inside the transaction, since a backup may begin while the write waits for its turn.
  const unlessPaused = <Result>(run: (tx: Tx) => Promise<Result>): Promise<Result | undefined> =>
    store.writer.write(async (tx) => (isDeletionPaused(store) ? undefined : run(tx)));

  for (const share of shares.sort((one, other) => other.rank - one.rank)) {
    const fits = !share.aged && share.events <= room.events && share.bytes <= room.bytes;
    if (fits || share.rank === ranks.kept) {
      take(share.events, share.bytes);
      continue;
    }
    const listed = await listShare(store.db, horizon, share, upTo);
    for (const events of inSteps(listed.filter(({ bytes }) => share.aged || !take(1, bytes)))) {
      if (signal?.aborted || isDeletionPaused(store)) return deleted;
      const ids = events.map(({ id }) => id);
      await unlessPaused((tx) => deleteEvents(tx, ids, upTo));
      deleted.events += events.length;
      deleted.bytes += events.reduce((sum, { bytes }) => sum + bytes, 0);
    }
  }

  const auditBefore = Math.min(horizon.readBefore, now - leastAuditDays * dayMs);
  for (let more = true; more && !signal?.aborted; ) {
    const sessions = await unlessPaused((tx) => deleteIdleSessions(tx, horizon.readBefore, step.events));
    const entries = await unlessPaused((tx) => deleteOldAudit(tx, auditBefore, step.events));
    more = sessions === step.events || entries === step.events;
  }
  return deleted;
}

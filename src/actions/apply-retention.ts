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
  deleteUploads,
  type Horizon,
  listShare,
  listSurplusUploads,
  ranks,
  type Share,
  type Weighed,
  weighLooseUploads,
  weighStretch,
} from '../store/queries/retention.ts';
import type { Section } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';
import { personOwner } from './files.ts';

export const retentionSettings: Section<RetentionSettings> = { name: 'retention', defaults: defaultRetention };

const dayMs = 86_400_000;
const uncollectedDays = 30;
const leastAuditDays = 365;
/** An upload that no event has taken up may be on its way to one, or sit in a draft over a weekend. */
const uploadKeptMs = { always: 10 * 60_000, unfinished: 60 * 60_000, finished: 7 * dayMs };
/** Such uploads displace history only up to this share of the bytes: by default, the files of one answer. */
const uploadShare = 0.05;
/** PGlite has one connection, so these bound how long any request waits for retention. */
const stretchEvents = 2000;
const step: Amount = { events: 250, bytes: 8 * MB };

function horizonOf({ readDays }: RetentionSettings, now: number): Horizon {
  return {
    answeredAfter: now - uncollectedDays * dayMs,
    readBefore: now - readDays * dayMs,
    uploads: {
      unfinishedBefore: now - uploadKeptMs.unfinished,
      finishedBefore: now - uploadKeptMs.finished,
      freshAfter: now - uploadKeptMs.always,
    },
  };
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
    bytes: total('bytes') + (await weighLooseUploads(store.db)),
    oldestAt: shares.length ? new Date(oldestAt).toISOString() : undefined,
  };
}

function* inSteps(items: Weighed[]): Generator<{ ids: string[]; bytes: number }> {
  let next = { ids: [] as string[], bytes: 0 };
  for (const { id, bytes } of items) {
    next.ids.push(id);
    next.bytes += bytes;
    if (next.ids.length < step.events && next.bytes < step.bytes) continue;
    yield next;
    next = { ids: [], bytes: 0 };
  }
  if (next.ids.length) yield next;
}

/** Resolves to how much it set out to delete. It stops early when `signal` aborts or a backup begins. */
export async function applyRetention(store: Store, now: number, signal?: AbortSignal): Promise<Amount> {
  const limits = store.settings.get(retentionSettings);
  const horizon = horizonOf(limits, now);
  const upTo = await feedHead(store.db);
  const shares = await weighHistory(store, horizon, signal);
  const maxBytes = limits.maxMegabytes * MB;
  const mostForUploads = Math.floor(maxBytes * uploadShare);
  const forUploads = Math.min(await weighLooseUploads(store.db), mostForUploads);
  const room: Amount = { events: limits.maxEvents, bytes: maxBytes - forUploads };
  const deleted: Amount = { events: 0, bytes: 0 };
  const take = (events: number, bytes: number): boolean => {
    room.events -= events;
    room.bytes -= bytes;
    return room.events >= 0 && room.bytes >= 0;
  };
  const mustStop = (): boolean => signal?.aborted || isDeletionPaused(store);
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
    for (const { ids, bytes } of inSteps(listed.filter((event) => share.aged || !take(1, event.bytes)))) {
      if (mustStop()) return deleted;
      await unlessPaused((tx) => deleteEvents(tx, ids, upTo));
      deleted.events += ids.length;
      deleted.bytes += bytes;
    }
  }

  // They keep their whole share, since more of them may have come since they were weighed.
  const uploadRoom = { bytes: Math.max(mostForUploads, forUploads + room.bytes), favoured: personOwner };
  for (let more = true; more; ) {
    const surplus = await listSurplusUploads(store.db, horizon, uploadRoom, stretchEvents);
    for (const { ids, bytes } of inSteps(surplus)) {
      if (mustStop()) return deleted;
      await unlessPaused((tx) => deleteUploads(tx, ids));
      deleted.bytes += bytes;
    }
    more = surplus.length === stretchEvents;
  }

  const auditBefore = Math.min(horizon.readBefore, now - leastAuditDays * dayMs);
  for (let more = true; more && !mustStop(); ) {
    const sessions = await unlessPaused((tx) => deleteIdleSessions(tx, horizon.readBefore, step.events));
    const entries = await unlessPaused((tx) => deleteOldAudit(tx, auditBefore, step.events));
    more = sessions === step.events || entries === step.events;
  }
  return deleted;
}

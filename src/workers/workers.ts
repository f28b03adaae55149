// Which workers this hub polls. Each worker is leased to one hub process at a time, which also writes its status for
// the other replicas to show.
import { randomUUID } from 'node:crypto';
import { endOutage, warnOfOutage } from '../actions/workers.ts';
import type { HubSession } from '../contract/session.ts';
import type { Presenting } from '../live/present.ts';
import { startLoop } from '../loop.ts';
import { feedHead } from '../store/queries/feed.ts';
import { releaseSessions } from '../store/queries/sessions.ts';
import {
  leaseWorkers,
  listOwnersWithPending,
  listWorkers,
  releaseWorkers,
  saveStatuses,
  touchBlockedSessions,
} from '../store/queries/workers.ts';
import type { WorkerRow } from '../store/schema/workers.ts';
import { Collector } from './collector.ts';

export interface Workers {
  /** Synchronous: the worker with this id, if the id is a worker's. */
  describe(ownerId: string): HubSession['worker'];
  /** Every worker, with the live status of those that this hub polls. */
  list(): Promise<WorkerRow[]>;
  /** Acts on a worker that was just added, changed or removed. Resolves once it is connected, or is polled no more. */
  follow(id: string): Promise<void>;
  stop(): Promise<void>;
}

const warnAfterMs = 5 * 60_000;
/** With replicas, a dead hub's workers are taken over within four rounds. */
const roundMs = { server: 2000, embedded: 15_000 };
/** Changes that come together, as when a hub starts and all its workers connect, share a round. */
const roundGapMs = 200;

export async function startWorkers(hub: Presenting): Promise<Workers> {
  const { store, log } = hub;
  const lease = { holder: randomUUID(), forMs: 3 * roundMs[store.kind], alone: store.kind === 'embedded' };
  const collectors = new Map<string, Collector>();
  const cameOrWent = new Set<string>();
  let known = new Map<string, WorkerRow>();
  let head = 0;
  let lastRound: Promise<unknown> = Promise.resolve();
  let lapse: NodeJS.Timeout | undefined;
  let stopped = false;

  const withStatus = (worker: WorkerRow): WorkerRow => ({ ...worker, ...collectors.get(worker.id)?.status });

  async function reload(): Promise<void> {
    known = new Map((await listWorkers(store.db)).map((worker) => [worker.id, worker]));
  }

  /** A hub that is cut off from the database lets go, or it would keep taking the link from the one that took over. */
  async function renewLeases(): Promise<void> {
    await leaseWorkers(store.db, lease);
    clearTimeout(lapse);
    if (lease.alone) return;
    lapse = setTimeout(() => {
      for (const collector of collectors.values()) void collector.stop();
      collectors.clear();
    }, lease.forMs);
  }

  async function writeStatuses(): Promise<void> {
    const statuses = [...collectors].map(([id, { status }]) => ({ id, ...status }));
    if (statuses.length) await saveStatuses(store.db, lease.holder, statuses);
  }

  async function matchCollectors(impatientFor?: string): Promise<void> {
    for (const [id, collector] of collectors) {
      const worker = known.get(id);
      const isBackingOff = id === impatientFor && !collector.status.online;
      if (worker?.holder === lease.holder && collector.serves(worker) && !isBackingOff) continue;
      collectors.delete(id);
      await collector.stop();
      // A batch that was under way when the worker was removed may have claimed sessions again.
      if (!worker) await store.writer.write((tx) => releaseSessions(tx, id));
    }
    for (const worker of known.values()) {
      if (worker.holder !== lease.holder || collectors.has(worker.id)) continue;
      const onOnlineChange = (): void => {
        cameOrWent.add(worker.id);
        loop.wake(roundGapMs);
      };
      collectors.set(worker.id, new Collector(hub, worker, onOnlineChange));
    }
  }

  async function reportOutages(now: number): Promise<void> {
    const longGone: string[] = [];
    for (const [id, { status, startedAt }] of collectors) {
      const warningId = known.get(id)?.warningId;
      if (warningId && status.online) await endOutage(store, id, warningId, now);
      // Time for which no hub was polling is not the worker's outage.
      if (!warningId && !status.online && now - Math.max(status.lastSeenAt, startedAt) >= warnAfterMs)
        longGone.push(id);
    }
    const owed = longGone.length ? await listOwnersWithPending(store.db) : [];
    for (const id of longGone) if (owed.includes(id)) await warnOfOutage(store, id, now);
  }

  /** The slow check behind the `changed` signal. It also keeps a quiet worker's cursor near the end of the feed. */
  async function checkFeed(): Promise<void> {
    const before = head;
    head = await feedHead(store.db);
    if (head !== before) for (const collector of collectors.values()) collector.noteChange(head);
  }

  async function runRound(impatientFor?: string): Promise<void> {
    if (stopped) return;
    const flipped = [...cameOrWent];
    cameOrWent.clear();
    await writeStatuses();
    await renewLeases();
    await reload();
    await matchCollectors(impatientFor);
    await Promise.all(flipped.map((id) => store.writer.write((tx) => touchBlockedSessions(tx, id))));
    await reportOutages(Date.now());
    if (collectors.size) await checkFeed();
  }

  function round(impatientFor?: string): Promise<void> {
    const result = lastRound.then(() => runRound(impatientFor));
    lastRound = result.catch(() => {});
    return result;
  }

  await reload();
  const loop = startLoop(log, 'workers', async () => {
    await round();
    return known.size ? roundMs[store.kind] : Number.POSITIVE_INFINITY;
  });
  const stopListening = [
    store.signals.on('workers', () => loop.wake(roundGapMs / 4)),
    store.signals.on('changed', (owners) => {
      if (!owners && collectors.size) loop.wake(roundGapMs);
      for (const owner of owners ?? []) collectors.get(owner)?.noteChange();
    }),
  ];

  return {
    describe(ownerId) {
      const worker = known.get(ownerId);
      return worker && { name: worker.name, online: withStatus(worker).online };
    },
    list: async () => (await listWorkers(store.db)).map(withStatus),
    async follow(id) {
      await round(id);
      await collectors.get(id)?.tried;
    },
    async stop() {
      stopped = true;
      for (const stop of stopListening) stop();
      await loop.stop();
      await lastRound;
      clearTimeout(lapse);
      if (collectors.size === 0) return;
      await Promise.all([...collectors.values()].map((collector) => collector.stop()));
      // Should the database be away, the leases run out by themselves.
      await writeStatuses()
        .then(() => store.writer.write((tx) => releaseWorkers(tx, lease.holder)))
        .catch((err: unknown) => log.warn({ err }, 'could not hand the workers over'));
    },
  };
}

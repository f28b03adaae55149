// Every figure is read when it is asked for, so that a hub which nobody scrapes pays nothing for metrics.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { eventKinds } from '../contract/event.ts';
import { levels } from '../contract/event-types.ts';
import type { Hub } from '../hub.ts';
import { readBacklog, readDeliveryCounts } from '../store/queries/delivery-counts.ts';
import { feedHead } from '../store/queries/feed.ts';
import { countPending, tallyEventsAfter } from '../store/queries/metrics.ts';

const tallyStep = 10_000;

/** Returns the function that answers a scrape. */
export function createMetrics(hub: Hub): () => Promise<Response> {
  const { db } = hub.store;
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const about = (name: string, help: string, ...labelNames: string[]) => ({
    name: `notify_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const events = new Counter(about('events_total', 'Events stored', 'kind', 'level'));
  const pending = new Gauge(about('decisions_pending', 'Asks and forms that await an answer'));
  const deliveries = new Counter(about('deliveries_total', 'Outcomes of deliveries', 'channel', 'outcome'));
  const queued = new Gauge(about('delivery_queue_length', 'Deliveries that are due or being retried'));
  const queueAge = new Gauge(about('delivery_queue_age_seconds', 'How long the oldest due delivery has waited'));
  const held = new Counter(about('policy_held_total', 'Pushes that the policy held back', 'rule'));
  const workerOnline = new Gauge(about('worker_online', 'Whether a worker is connected', 'worker'));
  const workerQueued = new Gauge(about('worker_queued', "Requests in a worker's outbox", 'worker'));
  const waits = new Gauge(about('waits_parked', 'Events that have a wait on this replica'));
  for (const kind of eventKinds) for (const level of levels) events.inc({ kind, level }, 0);
  let counted = 0;

  /** The first scrape counts the history, and each later one what has come since. */
  async function countNewEvents(): Promise<void> {
    for (const head = await feedHead(db); counted < head; await nextTurn()) {
      const tallies = await tallyEventsAfter(db, counted, tallyStep);
      for (const { kind, level, events: count } of tallies) events.inc({ kind, level }, count);
      counted = tallies.length ? Math.max(...tallies.map(({ lastSeq }) => lastSeq)) : head;
    }
  }

  async function read(): Promise<string> {
    const [counts, backlog, workers, pendingNow] = await Promise.all([
      readDeliveryCounts(db),
      readBacklog(db, Date.now()),
      hub.workers.list(),
      countPending(db),
    ]);
    await countNewEvents();
    for (const metric of [deliveries, held, workerOnline, workerQueued]) metric.reset();
    for (const { channel, outcome, count } of counts.outcomes) deliveries.inc({ channel, outcome }, count);
    for (const [rule, count] of Object.entries(counts.held)) held.inc({ rule }, count);
    for (const worker of workers) {
      workerOnline.set({ worker: worker.name }, Number(worker.online));
      workerQueued.set({ worker: worker.name }, worker.queued);
    }
    pending.set(pendingNow);
    queued.set(backlog.queued);
    queueAge.set(backlog.oldestSeconds);
    waits.set(hub.waits.size);
    return registry.metrics();
  }

  // Scrapes that overlap share a reading, or they would count the same events twice.
  let reading: Promise<string> | undefined;
  return async () => {
    reading ??= read().finally(() => {
      reading = undefined;
    });
    return new Response(await reading, {
      headers: { 'content-type': registry.contentType, 'cache-control': 'no-store' },
    });
  };
}

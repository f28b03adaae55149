// The delivery queue. One pass is one transaction: it records the tries that have ended, claims what is due, and writes
// the policy's rulings and the leases. The sends follow the commit. Each destination has its own room for sends under
// way, so a slow one delays no other; and a lease that runs out, because its hub died, simply makes the row due again.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Core } from '../hub.ts';
import { startLoop } from '../loop.ts';
import { claimDue, gatherLimit, saveDeliveries } from '../store/queries/deliveries.ts';
import { listDestinations, listPresences, type StoredDestination } from '../store/queries/destinations.ts';
import { countNeedingYou } from '../store/queries/inbox.ts';
import {
  breakLeases,
  closeOrphans,
  rejudgeClosed,
  rejudgeHeld,
  touchPending,
} from '../store/queries/revisit-deliveries.ts';
import type { PresenceRow } from '../store/schema/deliveries.ts';
import type { Tx } from '../store/writer.ts';
import type { Outbound, Outcome, Parcel } from './channels/channel.ts';
import { channels } from './channels/channels.ts';
import { loadBatch } from './load-batch.ts';
import { type Plan, planBatch } from './plan.ts';
import { circumstancesOf } from './settings.ts';
import { settleTries, type Try } from './settle.ts';

/** A destination that is failing gets only this many tries at once. */
const failingRoom = 4;
/** Rows that are held or skipped take no room, so a few more are claimed than could be sent. */
const leastClaim = 8;
/**
 * A pass that holds or skips this many rows is in a flood of publishes. The next then waits for more to gather and claims
 * them at once, since a pass between any two commits would take most of the database's time.
 */
const flood = { rows: 32, gatherMs: 20, claim: 256 };
const stopGraceMs = 1000;

type Chore = 'closed' | 'orphans' | 'held' | 'verdicts' | 'leases';

interface Pass {
  destinations: StoredDestination[];
  parcels: Parcel[];
  /** How many events need the owner, if a push is to carry that. */
  badge?: number;
  flooded: boolean;
  nextAt: number;
}

export interface Queue {
  /** As of the last pass or change, for verdicts, which cannot wait for a query. */
  known(): { destinations: StoredDestination[]; presences: PresenceRow[] };
  /** Resolves once what is known is at least as new as this call. */
  refresh(): Promise<void>;
  stop(): Promise<void>;
}

export async function startQueue(core: Core, outbound: Outbound): Promise<Queue> {
  const { store, log } = core;
  let destinations: StoredDestination[] = [];
  let presences: PresenceRow[] = [];
  let stopping = false;
  let flooded = false;
  const ended: Try[] = [];
  const underWay = new Map<string, Set<Promise<void>>>();
  const chores = new Set<Chore>(['closed', 'orphans', 'held']);
  /** Events that are known to have closed. The chore `closed` looks for any. */
  const closedIds: string[] = [];
  if (store.kind === 'embedded') chores.add('leases');

  function roomOf({ id, channel, problem, restsUntil }: StoredDestination, now: number): number {
    if ((restsUntil ?? 0) > now) return 0;
    const { atOnce } = channels[channel];
    // An outcome keeps its place until it is recorded, since it may ask for a rest or use up a quota.
    const taken = (underWay.get(id)?.size ?? 0) + ended.filter(({ parcel }) => parcel.destination.id === id).length;
    return (problem === null ? atOnce : Math.min(atOnce, failingRoom)) - taken;
  }

  async function claim(tx: Tx, current: StoredDestination[], now: number): Promise<Omit<Pass, 'destinations'>> {
    const open = current
      .map((destination) => ({ destination, room: roomOf(destination, now) }))
      .filter(({ room }) => room > 0);
    const limitOf = (room: number): number => Math.max(room, flooded ? flood.claim : leastClaim);
    const asked = open.map(({ destination, room }) => ({ id: destination.id, limit: limitOf(room) }));
    const claims = asked.length ? await claimDue(tx, asked, now) : [];
    const times = [...current.map(({ restsUntil }) => restsUntil), ...claims.map(({ nextDueAt }) => nextDueAt)];
    const lanes = open.map((lane) => {
      const { rows, gathered } = claims.find(({ destinationId }) => destinationId === lane.destination.id) ?? {};
      const cutShort = rows?.length === limitOf(lane.room) || gathered?.length === gatherLimit;
      return { ...lane, cutShort, rows: [...(rows ?? []), ...(gathered ?? [])] };
    });
    let plan: Plan = { changes: [], parcels: [] };
    if (lanes.some(({ rows }) => rows.length)) {
      const batch = await loadBatch(tx, lanes, current, circumstancesOf(store, await listPresences(tx.db, now), now));
      plan = planBatch(lanes, batch);
      await saveDeliveries(tx, plan.changes);
    }
    const { changes, parcels } = plan;
    for (const { after } of changes) times.push(after.dueAt);
    // A lane that is full is woken by its next outcome.
    const more = lanes.some(
      ({ destination, room, cutShort }) =>
        cutShort && parcels.filter((parcel) => parcel.destination === destination).length < room,
    );
    const later = times.reduce<number>(
      (first, at) => (at !== null && at > now ? Math.min(first, at) : first),
      Infinity,
    );
    const pushes = parcels.some(({ destination }) => destination.channel === 'webpush');
    const badge = pushes ? await countNeedingYou(tx.db) : undefined;
    return { parcels, badge, flooded: changes.length - parcels.length >= flood.rows, nextAt: more ? now : later };
  }

  async function pass(tx: Tx, tries: Try[], todo: Set<Chore>, closed: string[]): Promise<Pass> {
    const now = Date.now();
    const current = await listDestinations(tx.db);
    if (tries.length) await settleTries(tx, tries, current, now);
    const strays = tries.some(({ parcel }) => !current.some(({ id }) => id === parcel.destination.id));
    if (todo.has('orphans') || strays) await closeOrphans(tx, 'its destination was removed', now);
    if (todo.has('leases')) await breakLeases(tx, now);
    if (todo.has('held')) await rejudgeHeld(tx, now);
    if (todo.has('verdicts')) await touchPending(tx);
    if (todo.has('closed')) await rejudgeClosed(tx, now);
    else if (closed.length) await rejudgeClosed(tx, now, closed);
    if (stopping) return { destinations: current, parcels: [], flooded: false, nextAt: Infinity };
    return { destinations: current, ...(await claim(tx, current, now)) };
  }

  async function carry(parcel: Parcel): Promise<Outcome> {
    const channel = channels[parcel.destination.channel];
    try {
      return await ((parcel.task === 'withdraw' && channel.withdraw) || channel.send)(outbound, parcel);
    } catch (err) {
      log.error({ err, event: parcel.event.id, channel: parcel.destination.channel }, 'a push could not be made');
      return { result: 'refused', reason: "the hub could not make this push; see the hub's log" };
    }
  }

  function dispatch(parcel: Parcel): void {
    const { id, name, channel, problem } = parcel.destination;
    const sends = underWay.get(id) ?? new Set();
    const sending = carry(parcel).then((outcome) => {
      if (outcome.result !== 'accepted' && outcome.reason !== problem) {
        log.warn({ channel, destination: name, reason: outcome.reason }, 'a delivery failed');
      }
      sends.delete(sending);
      ended.push({ parcel, outcome, jitter: Math.random() });
      loop.wake();
    });
    underWay.set(id, sends.add(sending));
  }

  function learn(current: StoredDestination[]): void {
    const lost = destinations.some(({ id }) => !current.some((other) => other.id === id));
    destinations = current;
    if (lost) schedule('orphans');
  }

  async function runPass(): Promise<number> {
    const tries = ended.splice(0);
    const todo = new Set(chores);
    chores.clear();
    const closed = closedIds.splice(0);
    try {
      const result = await store.writer.write((tx) => pass(tx, tries, todo, closed));
      learn(result.destinations);
      // A flood's rows wake nobody, also those that came during the pass that ends it.
      const lookInMs = flooded || result.flooded ? flood.gatherMs : Infinity;
      flooded = result.flooded;
      for (const parcel of result.parcels) dispatch({ ...parcel, badge: result.badge });
      return Math.min(result.nextAt - Date.now(), lookInMs);
    } catch (error) {
      ended.unshift(...tries);
      for (const chore of [...todo, 'closed'] as const) chores.add(chore);
      throw error;
    }
  }

  async function refresh(): Promise<void> {
    const [current, present] = await Promise.all([listDestinations(store.db), listPresences(store.db, Date.now())]);
    presences = present;
    learn(current);
  }

  function schedule(chore: Chore): void {
    chores.add(chore);
    loop.wake();
  }

  const rulesNow = (): string => JSON.stringify(circumstancesOf(store, [], 0));
  let rules = rulesNow();

  /** A change of policy is in force at once, also for what is held already. */
  async function noteSettings(): Promise<void> {
    await store.settings.reload();
    if (rules === rulesNow()) return;
    rules = rulesNow();
    schedule('held');
    schedule('verdicts');
  }

  await refresh();
  const loop = startLoop(log, 'delivery', runPass);
  const subscriptions = [
    store.signals.on('due', (ids) => {
      if (ids && !flooded) loop.wake();
      // A wake-up without ids also stands in for a `closed` that another replica died before acting on.
      if (!ids && destinations.length) schedule('closed');
    }),
    store.signals.on('closed', (ids) => {
      if (destinations.length === 0) return;
      for (const id of ids ?? []) closedIds.push(id);
      if (ids) loop.wake();
      else schedule('closed');
    }),
    store.signals.on('settings', () => void noteSettings().catch(() => {})),
    store.signals.on('access', () => void refresh().catch(() => {})),
  ];

  return {
    known: () => ({ destinations, presences }),
    refresh,
    async stop() {
      stopping = true;
      for (const unsubscribe of subscriptions) unsubscribe();
      await loop.stop();
      const sends = Promise.all([...underWay.values()].flatMap((set) => [...set]));
      await Promise.race([sends, sleep(stopGraceMs, undefined, { ref: false })]);
      outbound.poster.close();
      await sends;
      if (ended.length) await runPass().catch((err: unknown) => log.warn({ err }, 'could not record the last pushes'));
    },
  };
}

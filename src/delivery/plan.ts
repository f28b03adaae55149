// Turns claimed rows into row changes and parcels to send, by the policy. It touches neither database nor network.
import { hasRunOut } from '../actions/deadline.ts';
import { takesAnswer } from '../actions/find-event.ts';
import { leadsOver, twinOf } from '../actions/twin-routes.ts';
import { outranks } from '../contract/event-types.ts';
import { type DeliveryChange, finished } from '../store/queries/deliveries.ts';
import { countNames } from '../store/queries/delivery-counts.ts';
import type { StoredDestination } from '../store/queries/destinations.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import type { DeliveryRow } from '../store/schema/deliveries.ts';
import type { Parcel } from './channels/channel.ts';
import { channels } from './channels/channels.ts';
import {
  burstKeyOf,
  type Case,
  type Circumstances,
  isBackgroundNoise,
  isFoldable,
  judgeDelivery,
  type Ruling,
  wasGathered,
} from './policy.ts';
import { postDeadlineMs } from './post.ts';

const leaseMs = postDeadlineMs + 5000;
/** Fewer sends than this are pushed one by one when quiet hours end. */
const morningSummaryFrom = 4;

export interface Lane {
  destination: StoredDestination;
  rows: DeliveryRow[];
  /** How many more sends may be under way. */
  room: number;
}

export interface Batch extends Circumstances {
  destinations: StoredDestination[];
  events: Map<string, StoredEvent>;
  /** By the id of a send that was replaced, the latest with its key. */
  replacements: Map<string, StoredEvent>;
  /** By `pairKey` of destination and burst. */
  bursts: Map<string, number[]>;
  /** The rows of linked destinations, by `pairKey` of destination and event. */
  twinRows: Map<string, DeliveryRow>;
}

export interface Plan {
  changes: DeliveryChange[];
  parcels: Parcel[];
}

export const pairKey = (destinationId: string, other: string | undefined): string => `${destinationId} ${other}`;

export function withStatus(
  row: DeliveryRow,
  status: DeliveryRow['status'],
  reason: string | null,
  now: number,
): DeliveryRow {
  return { ...row, status, reason, statusAt: status === row.status ? row.statusAt : now };
}

/** A try whose reply was lost counts as a push if the device showed it. */
function asDelivered(row: DeliveryRow): DeliveryRow {
  return row.status === 'shown' && row.pushes === 0 ? { ...row, pushes: 1, sentAt: row.statusAt, attempts: 0 } : row;
}

/** An update makes no push of its own, so a push that comes late brings its words, and is needless once it is seen. */
function updated(event: StoredEvent, { title, message, seenAt, clearedBy, content }: StoredEvent): StoredEvent {
  const { cost, say, url, image, params } = content;
  return { ...event, title, message, seenAt, clearedBy, content: { ...event.content, cost, say, url, image, params } };
}

function caseOf(row: DeliveryRow, event: StoredEvent, destination: StoredDestination, batch: Batch): Case {
  const other = twinOf(destination, batch.destinations);
  const twinRow = other && batch.twinRows.get(pairKey(other.id, event.id));
  const late = row.status === 'held' || row.triedAt !== null;
  const latest = late ? batch.replacements.get(event.id) : undefined;
  return {
    event: latest?.content.quiet ? updated(event, latest) : event,
    row: asDelivered(row),
    destination,
    outdated: latest && !latest.content.quiet,
    burst: batch.bursts.get(pairKey(destination.id, burstKeyOf(event))) ?? [],
    twin: twinRow && { row: twinRow, leads: leadsOver(other, destination), failing: other.problem !== null },
  };
}

/** A row that is not sent now. Once it has been pushed its receipt stands, and only its next look changes. */
function setAside({ row, event }: Case, ruling: Exclude<Ruling, { action: 'send' }>, now: number): DeliveryRow {
  if (ruling.action === 'hold') {
    const dueAt = ruling.until ?? null;
    const waiting = { ...row, leased: false, dueAt, heldBy: ruling.rule, watching: takesAnswer(event) };
    return row.pushes ? waiting : withStatus(waiting, 'held', ruling.reason, now);
  }
  const ended = { ...row, ...finished };
  if (row.pushes) return { ...ended, watching: takesAnswer(event) };
  if (ruling.action === 'fail') return withStatus(ended, 'failed', ruling.reason, now);
  const gaveUp = row.status === 'queued' && row.reason !== null && hasRunOut(event, now);
  if (gaveUp) return withStatus(ended, 'failed', `${row.reason}, until it expired`, now);
  return withStatus(ended, 'skipped', ruling.reason, now);
}

function countsOf(before: DeliveryRow, after: DeliveryRow, ruling: Ruling): string[] {
  const rule = ruling.action !== 'send' && ruling.rule !== before.heldBy && ruling.rule;
  const ended = after.status !== before.status && (after.status === 'skipped' || after.status === 'failed');
  return [
    ...(rule ? [countNames.held(rule)] : []),
    ...(ended ? [countNames.outcome(after.channel, after.status)] : []),
  ];
}

function leased(row: DeliveryRow, now: number): DeliveryRow {
  return { ...row, leased: true, triedAt: now, dueAt: now + leaseMs, attempts: row.attempts + 1, heldBy: null };
}

/** The sends that waited for the same summary. */
function summariesOf(ready: Case[]): Case[][] {
  const groups = new Map<string, Case[]>();
  for (const delivery of ready) {
    const { row, event } = delivery;
    const key = row.heldBy === 'fold' ? `session ${event.sessionId}` : 'night';
    const group = groups.get(key) ?? [];
    group.push(delivery);
    groups.set(key, group);
  }
  return [...groups]
    .filter(([key, { length }]) => key !== 'night' || length >= morningSummaryFrom)
    .map(([, all]) => all);
}

/** The most severe leads a summary, and of those the newest. */
function leadOf(group: Case[]): Case {
  return group.reduce((lead, next) => {
    const [one, other] = [next.event, lead.event];
    return outranks(one.level, other.level) || (one.level === other.level && one.seq > other.seq) ? next : lead;
  });
}

function planLane({ destination, rows, room }: Lane, batch: Batch, plan: Plan): void {
  const { now, policy } = batch;
  const claimed = new Map(rows.map((row) => [row.eventId, row]));
  let free = room;

  function change(after: DeliveryRow, ruling: Ruling, more: string[] = []): void {
    const before = claimed.get(after.eventId) ?? after;
    plan.changes.push({ before, after, counts: [...countsOf(before, after, ruling), ...more] });
    batch.twinRows.set(pairKey(destination.id, after.eventId), after);
  }

  function dispatch({ row, event, burst }: Case): void {
    if (free <= 0) {
      // Its summary is made, so it must not be gathered again; otherwise it is simply claimed later.
      if (wasGathered(row)) {
        change({ ...row, heldBy: null, triedAt: isFoldable(event) ? now : row.triedAt }, { action: 'send' });
      }
      return;
    }
    free--;
    const burstKey = burstKeyOf(event) ?? null;
    const sending = { ...leased(row, now), burstKey, watching: takesAnswer(event) };
    const after = row.status === 'held' ? withStatus(sending, 'queued', null, now) : sending;
    if (burstKey && row.triedAt === null)
      batch.bursts.set(pairKey(destination.id, burstKey), [...burst, now].slice(-1000));
    change(after, { action: 'send' }, row.triedAt === null && isBackgroundNoise(event) ? [countNames.wouldHold] : []);
    plan.parcels.push({ task: 'send', row: after, event, destination });
  }

  function decline(delivery: Case, ruling: Exclude<Ruling, { action: 'send' }>): void {
    const { row, event } = delivery;
    const after = setAside(delivery, ruling, now);
    const settled = event.kind === 'send' ? event.answer !== null : event.closedAt !== null;
    const mayBeOnPhone = settled && row.triedAt !== null;
    if (!mayBeOnPhone || !channels[destination.channel].withdraw) change(after, ruling);
    else if (free-- > 0) {
      const sending = leased(after, now);
      change(sending, ruling);
      plan.parcels.push({ task: 'withdraw', row: sending, event, destination });
    }
  }

  const gathered: Case[] = [];
  for (const row of rows) {
    const event = batch.events.get(row.eventId);
    if (!event) {
      change({ ...row, ...finished }, { action: 'send' });
      continue;
    }
    const delivery = caseOf(row, event, destination, batch);
    const ruling = judgeDelivery(delivery, batch);
    if (ruling.action !== 'send') decline(delivery, ruling);
    else if (wasGathered(row) && policy.foldAfter > 0 && isFoldable(event)) gathered.push(delivery);
    else dispatch(delivery);
  }

  const absorbed = new Set<Case>();
  for (const group of summariesOf(gathered)) {
    const lead = leadOf(group);
    lead.row = { ...lead.row, folded: group.length - 1 };
    for (const delivery of group.filter((member) => member !== lead)) {
      absorbed.add(delivery);
      decline(delivery, { action: 'skip', reason: `folded into a summary of ${group.length} sends` });
    }
  }
  for (const delivery of gathered) if (!absorbed.has(delivery)) dispatch(delivery);
}

export function planBatch(lanes: Lane[], batch: Batch): Plan {
  const plan: Plan = { changes: [], parcels: [] };
  const follows = ({ destination }: Lane): number => {
    const twin = twinOf(destination, batch.destinations);
    return twin && leadsOver(twin, destination) ? 1 : 0;
  };
  // A fallback is judged by what its lead has just been given.
  for (const lane of lanes.toSorted((one, other) => follows(one) - follows(other))) planLane(lane, batch, plan);
  return plan;
}

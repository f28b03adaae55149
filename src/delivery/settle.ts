// Records what came of each try: on its row, and as its destination's health.
import { isDeepStrictEqual } from 'node:util';
import { announceLoss } from '../actions/lost-destinations.ts';
import { twinOf } from '../actions/twin-routes.ts';
import { type DeliveryChange, saveDeliveries } from '../store/queries/deliveries.ts';
import { countNames } from '../store/queries/delivery-counts.ts';
import { type StoredDestination, updateDestination } from '../store/queries/destinations.ts';
import { handOverReminders, rejudgeHeld } from '../store/queries/revisit-deliveries.ts';
import type { DeliveryRow, DestinationRow } from '../store/schema/deliveries.ts';
import type { Tx } from '../store/writer.ts';
import type { Outcome, Parcel } from './channels/channel.ts';
import { withStatus } from './plan.ts';
import { isTest, sentToday } from './policy.ts';

export interface Try {
  parcel: Parcel;
  outcome: Outcome;
  /** From 0 to 1. It spreads retries out. */
  jitter: number;
}

const withdrawAttempts = 30;
/** After a failure the whole destination waits a moment, so that a backlog does not hammer a service that is down. */
const failureRestMs = 500;
/** A destination's `acceptedAt` is kept to within this, which spares a write for each push. */
const acceptedSlackMs = 30_000;

/** About 1, 2, 4, 8 and 16 s, then 20 s for ten minutes, then 5 minutes. */
export function backoffMs(attempts: number, jitter: number): number {
  const ceiling = attempts > 40 ? 300_000 : Math.min(1000 * 2 ** (attempts - 1), 20_000);
  return Math.round(ceiling * (0.6 + 0.4 * jitter));
}

function rowAfter({ parcel: { task, row: sent, event }, outcome, jitter }: Try, now: number): DeliveryRow {
  const row = { ...sent, leased: false, dueAt: null };
  const retryAt = now + Math.max(backoffMs(row.attempts, jitter), outcome.retryAfterMs ?? 0);
  const again = outcome.result === 'retry' && !isTest(event);
  if (task === 'withdraw') return { ...row, dueAt: again && row.attempts < withdrawAttempts ? retryAt : null };
  if (outcome.result === 'accepted') {
    // An open event goes straight back to the policy, which knows of reminders, and of a close in the meantime.
    const pushed = { ...row, attempts: 0, pushes: row.pushes + 1, sentAt: now, dueAt: row.watching ? now : null };
    return withStatus(pushed, 'accepted', outcome.reason ?? null, now);
  }
  const dueAt = again ? retryAt : null;
  if (row.pushes) return { ...row, dueAt, reason: `its reminder failed: ${outcome.reason}` };
  return withStatus(
    { ...row, dueAt, watching: again && row.watching },
    again ? 'queued' : 'failed',
    outcome.reason,
    now,
  );
}

function changeOf(attempt: Try, now: number): DeliveryChange {
  const { task, row } = attempt.parcel;
  const after = rowAfter(attempt, now);
  const failure = after.dueAt === null ? 'failed' : 'retried';
  const outcome = attempt.outcome.result === 'accepted' ? 'accepted' : failure;
  return { before: row, after, counts: task === 'send' ? [countNames.outcome(row.channel, outcome)] : [] };
}

function healthAfter(known: DestinationRow, { parcel, outcome }: Try, now: number): Partial<DestinationRow> {
  if (outcome.result === 'accepted') {
    const well = { problem: null, misconfigured: false, deadAt: null };
    if (parcel.task === 'withdraw') return well;
    if (known.channel === 'home-assistant') return { ...well, acceptedAt: now, sentThatDay: sentToday(known, now) + 1 };
    return now - (known.acceptedAt ?? 0) < acceptedSlackMs ? well : { ...well, acceptedAt: now };
  }
  if (outcome.result === 'gone') return { problem: outcome.reason, deadAt: known.deadAt ?? now };
  const restMs = outcome.result === 'retry' ? (outcome.retryAfterMs ?? failureRestMs) : 0;
  const restsUntil = Math.max(known.restsUntil ?? 0, now + restMs);
  return { problem: outcome.reason, misconfigured: outcome.misconfigured ?? false, restsUntil };
}

/** Also brings `destinations` up to date. */
export async function settleTries(tx: Tx, tries: Try[], destinations: StoredDestination[], now: number): Promise<void> {
  const before = new Map(destinations.map((destination) => [destination.id, { ...destination }]));
  const changes: DeliveryChange[] = [];
  for (const attempt of tries) {
    const { parcel, outcome } = attempt;
    const known = destinations.find(({ id }) => id === parcel.destination.id);
    // What an old address said is no news of the new one.
    const current = known?.config.url === parcel.destination.config.url ? known : undefined;
    if (current) Object.assign(current, healthAfter(current, attempt, now));
    const outdated = !current && outcome.result === 'gone';
    changes.push(changeOf(outdated ? { ...attempt, outcome: { ...outcome, result: 'retry' } } : attempt, now));
  }
  await saveDeliveries(tx, changes);
  for (const destination of destinations) {
    if (isDeepStrictEqual(before.get(destination.id), destination)) continue;
    const { id, problem, misconfigured, deadAt, restsUntil, acceptedAt, sentThatDay } = destination;
    await updateDestination(tx, id, { problem, misconfigured, deadAt, restsUntil, acceptedAt, sentThatDay });
    if (deadAt === null || before.get(id)?.deadAt !== null) continue;
    await announceLoss(tx, destination, now);
    const twin = twinOf(destination, destinations);
    if (twin) await handOverReminders(tx, id, twin.id, now);
  }
  if (tries.some(({ parcel }) => twinOf(parcel.destination, destinations))) await rejudgeHeld(tx, now, 'other-route');
}

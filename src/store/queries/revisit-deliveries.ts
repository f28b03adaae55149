// What brings a delivery before the policy again, or ends it, when the world around it changes.

import { and, eq, inArray, isNotNull, isNull, ne, not, notInArray, or, type SQL, sql } from 'drizzle-orm';
import { textList } from '../driver.ts';
import { deliveries, destinations } from '../schema/deliveries.ts';
import { events } from '../schema/events.ts';
import type { Tx } from '../writer.ts';
import { finished, saveDeliveries } from './deliveries.ts';
import { isPending } from './read-events.ts';
import { touchEvents } from './update-events.ts';

async function bringForward(tx: Tx, where: SQL | undefined, now: number): Promise<void> {
  await tx.db
    .update(deliveries)
    .set({ dueAt: sql`least(${deliveries.dueAt}, ${now})` })
    .where(and(not(deliveries.leased), where));
  tx.signal('due');
}

/** Has the policy look again at what one rule holds, or at all that it holds. */
export function rejudgeHeld(tx: Tx, now: number, rule?: string): Promise<void> {
  return bringForward(tx, and(isNotNull(deliveries.heldBy), rule ? eq(deliveries.heldBy, rule) : undefined), now);
}

export function rejudgeEvent(tx: Tx, eventId: string, now: number): Promise<void> {
  return bringForward(tx, and(eq(deliveries.eventId, eventId), sql`${deliveries.watching}`), now);
}

/** Without `eventIds` it looks at every row that watches its event. */
export async function rejudgeClosed(tx: Tx, now: number, eventIds?: string[]): Promise<void> {
  await tx.db.execute(sql`update deliveries d set due_at = ${now}, watching = false where d.watching and not d.leased
    ${eventIds && sql`and d.event_id = any(${textList(eventIds)})`}
    and (select e.closed_at is not null from events e where e.id = d.event_id)`);
}

/** Puts the pending decisions on the feed again, with the verdicts that they now have. */
export async function touchPending(tx: Tx): Promise<void> {
  const ids = (await tx.db.select({ id: events.id }).from(events).where(isPending)).map(({ id }) => id);
  if (ids.length) await touchEvents(tx, ids);
}

/** For a destination that has a new address: the pending decisions that it missed, and their reminders, are due again. */
export async function reviveDecisions(tx: Tx, destinationId: string, now: number): Promise<void> {
  const pending = tx.db.select({ id: events.id }).from(events).where(isPending);
  const idle = and(eq(deliveries.destinationId, destinationId), isNull(deliveries.dueAt));
  const rows = await tx.db
    .select()
    .from(deliveries)
    .where(and(idle, inArray(deliveries.eventId, pending), ne(deliveries.status, 'skipped')));
  const queued = { status: 'queued', reason: null, statusAt: now, attempts: 0 } as const;
  await saveDeliveries(
    tx,
    rows.map((before) => {
      const after = { ...before, dueAt: now, ...(before.status === 'failed' && queued) };
      return { before, after, counts: [] };
    }),
  );
  tx.signal('due', destinationId);
}

/** The other route to a phone takes over the reminders of the decisions that a dead one had pushed. */
export async function handOverReminders(tx: Tx, deadId: string, twinId: string, now: number): Promise<void> {
  await tx.db.execute(sql`update deliveries d
    set pushes = dead.pushes, sent_at = dead.sent_at, due_at = ${now}, watching = true
    from deliveries dead join events on events.id = dead.event_id
    where ${isPending} and dead.destination_id = ${deadId} and dead.pushes > 0
      and d.event_id = dead.event_id and d.destination_id = ${twinId} and d.pushes = 0 and not d.leased`);
}

/** For a hub that is alone on its database: whoever held a lease has died. */
export async function breakLeases(tx: Tx, now: number): Promise<void> {
  await tx.db
    .update(deliveries)
    .set({ dueAt: now })
    .where(and(isNotNull(deliveries.dueAt), sql`${deliveries.leased}`));
}

/** Ends the unfinished rows of destinations that are gone. They stay as receipts. */
export async function closeOrphans(tx: Tx, reason: string, now: number): Promise<void> {
  const unfinished = or(isNotNull(deliveries.dueAt), isNotNull(deliveries.heldBy), sql`${deliveries.watching}`);
  const known = tx.db.select({ id: destinations.id }).from(destinations);
  const rows = await tx.db
    .select()
    .from(deliveries)
    .where(and(unfinished, notInArray(deliveries.destinationId, known)));
  const skipped = { status: 'skipped', reason, statusAt: now } as const;
  await saveDeliveries(
    tx,
    rows.map((before) => ({
      before,
      after: { ...before, ...finished, ...(before.pushes ? {} : skipped) },
      counts: [],
    })),
  );
}

import { and, eq, gt, isNotNull, isNull, lte, min, or, type SQL, sql } from 'drizzle-orm';
import type { PgUpdateSetSource } from 'drizzle-orm/pg-core';
import { type Db, nextChange, rowsOf, writerLock } from '../driver.ts';
import { type EventRow, events } from '../schema/events.ts';
import type { Tx } from '../writer.ts';
import { hasId, isPending } from './read-events.ts';

type EventChange = PgUpdateSetSource<typeof events>;

/**
 * Changes events and puts them on the feed, with their sessions, whose state and counts follow from them.
 * `alongside` is a further write, which may read the rows as `changed`.
 */
export async function updateEvents(
  tx: Tx,
  where: SQL | undefined,
  change: EventChange,
  alongside?: SQL,
): Promise<string[]> {
  const update = tx.db
    .update(events)
    .set({ ...change, change: nextChange })
    .where(where);
  const rows = await rowsOf<{ id: string; owner: string }>(
    tx.db,
    sql`with changed as (${update.getSQL()} returning id, owner, session_id),
    touched as (update sessions set change = ${nextChange} where id = any(array(select session_id from changed)))
    ${alongside && sql`, alongside as (${alongside})`}
    select id, owner from changed`,
  );
  for (const { id, owner } of rows) {
    tx.signal('changed', owner);
    if (change.closedAt) tx.signal('closed', id);
  }
  return rows.map(({ id }) => id);
}

/** Puts events on the feed again, after their receipts changed. */
export async function touchEvents(tx: Tx, ids: readonly string[]): Promise<void> {
  const rows = await tx.db
    .update(events)
    .set({ change: nextChange })
    .where(hasId(ids))
    .returning({ owner: events.owner });
  for (const { owner } of rows) tx.signal('changed', owner);
}

export const hasLiveButtons: SQL = sql`(${events.hasButtons} and ${events.closedAt} is null)`;

export function seenBy(now: number): { seenAt: SQL } {
  return { seenAt: sql`coalesce(${events.seenAt}, ${now})` };
}

/**
 * The one conditional update that closes an event, so the first to come wins and the deadline is judged with it.
 * A decision takes `state`; a send stays `sent`. It is one statement, with the writers' lock and, where a person
 * closed the event, its audit entry.
 */
export async function closeEvent(
  tx: Tx,
  id: string,
  now: number,
  outcome: { state: 'answered' | 'cancelled' } & Partial<Pick<EventRow, 'answer' | 'cancelled' | 'closedBy'>>,
): Promise<boolean> {
  const inTime = and(isPending, or(isNull(events.expiresAt), gt(events.expiresAt, now)));
  const locked = sql.raw(`(select true from pg_advisory_xact_lock(${writerLock}))`);
  const { closedBy, answer } = outcome;
  const audited = sql`insert into audit (at, action, actor, subject, detail)
    select ${now}::bigint, ${answer ? 'event.answer' : 'event.decline'}::text, ${closedBy}::text, id, ${answer?.label ?? null}::text from changed`;
  const closed = await updateEvents(
    tx,
    and(locked, eq(events.id, id), or(inTime, hasLiveButtons)),
    {
      ...outcome,
      state: sql`case when ${isPending} then ${outcome.state} else ${events.state} end`,
      closedAt: now,
      // Buttons that the agent withdraws leave a send that the person has still to read.
      seenAt: closedBy ? now : sql`case when ${isPending} then ${now} else ${events.seenAt} end`,
    },
    closedBy ? audited : undefined,
  );
  return closed.length > 0;
}

export function expireEvents(tx: Tx, now: number): Promise<string[]> {
  return updateEvents(tx, and(isPending, lte(events.expiresAt, now)), { state: 'expired', closedAt: now });
}

export async function nextDeadline(db: Db): Promise<number | undefined> {
  const [row] = await db
    .select({ at: min(events.expiresAt) })
    .from(events)
    .where(isPending);
  return row?.at ?? undefined;
}

export async function markCollected(tx: Tx, id: string, now: number): Promise<void> {
  await updateEvents(tx, and(eq(events.id, id), isNotNull(events.answer), isNull(events.collectedAt)), {
    collectedAt: now,
  });
}

export async function markSeen(tx: Tx, ids: readonly string[], now: number): Promise<void> {
  await updateEvents(tx, and(hasId(ids), isNull(events.seenAt)), { seenAt: now });
}

/** Takes events out of the lists. A pending decision is never among them. */
export function clearEvents(
  tx: Tx,
  ids: readonly string[],
  by: NonNullable<EventRow['clearedBy']>,
  now: number,
): Promise<string[]> {
  const where = and(hasId(ids), isNull(events.clearedAt), sql`not (${isPending})`);
  return updateEvents(tx, where, { ...seenBy(now), clearedAt: now, clearedBy: by });
}

/** Notes that agents are waiting on these events, off the feed. Returns those that have closed meanwhile. */
export async function stampWaited(tx: Tx, ids: readonly string[], now: number): Promise<string[]> {
  const closed = await rowsOf<{ id: string }>(
    tx.db,
    sql`with waited as (select id, closed_at from events where ${hasId(ids)}),
    stamped as (insert into wait_stamps (event_id, at) select id, ${now}::bigint from waited
      on conflict (event_id) do update set at = excluded.at)
    select id from waited where closed_at is not null`,
  );
  return closed.map(({ id }) => id);
}

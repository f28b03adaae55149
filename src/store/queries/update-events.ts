import { and, eq, gt, isNotNull, isNull, lte, min, or, type SQL, sql } from 'drizzle-orm';
import type { PgUpdateSetSource } from 'drizzle-orm/pg-core';
import { builtOnce, type Db, nextChange, rowsOf, writerLock } from '../driver.ts';
import { type EventRow, events } from '../schema/events.ts';
import type { Tx } from '../writer.ts';
import { hasId, isPending, type StoredEvent, whole } from './read-events.ts';

type EventChange = PgUpdateSetSource<typeof events>;

/** A session's state and counts follow from its events, so it goes on the feed with them. */
function touchSessions(changed: string): SQL {
  return sql`update sessions set change = ${nextChange} where id = any(array(select session_id from ${sql.identifier(changed)}))`;
}

/** Changes events and puts them on the feed. */
export async function updateEvents(tx: Tx, where: SQL | undefined, change: EventChange): Promise<string[]> {
  const update = tx.db
    .update(events)
    .set({ ...change, change: nextChange })
    .where(where);
  const rows = await rowsOf<{ id: string; owner: string }>(
    tx.db,
    sql`with changed as (${update.getSQL()} returning id, owner, session_id), touched as (${touchSessions('changed')})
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

const closer = builtOnce((db) => {
  const text = (name: string): SQL => sql`${sql.placeholder(name)}::text`;
  const now = sql`${sql.placeholder('now')}::bigint`;
  const closedBy = text('closedBy');
  const locked = sql.raw(`(select true from pg_advisory_xact_lock(${writerLock}))`);
  const inTime = and(isPending, or(isNull(events.expiresAt), gt(events.expiresAt, now)));
  const update = db
    .update(events)
    .set({
      change: nextChange,
      state: sql`case when ${isPending} then ${text('state')} else ${events.state} end`,
      answer: text('answer'),
      cancelled: text('cancelled'),
      closedBy,
      closedAt: now,
      // Buttons that the agent withdraws leave a send that the person has still to read.
      seenAt: sql`case when ${isPending} or ${closedBy} is not null then ${now} else ${events.seenAt} end`,
    })
    .where(and(locked, eq(events.id, text('id')), or(inTime, hasLiveButtons)));
  const audited = sql`insert into audit (at, action, actor, subject, detail)
    select closed_at, ${text('action')}, closed_by, id, ${text('label')} from events where closed_by is not null`;
  // The updated row takes the table's name, so all that follows reads it as it will be committed.
  return db
    .with(
      db.$with('events', {}).as(sql`${update.getSQL()} returning *`),
      db.$with('touched', {}).as(touchSessions('events')),
      db.$with('audited', {}).as(audited),
    )
    .select(whole)
    .from(events)
    .prepare('close');
});

/**
 * The one conditional update that closes an event, so the first to come wins and the deadline is judged with it.
 * A decision takes `state`; a send stays `sent`. It is one statement, with the writers' lock and, where a person
 * closed the event, its audit entry. Returns the event if this closed it.
 */
export async function closeEvent(
  tx: Tx,
  id: string,
  now: number,
  outcome: { state: 'answered' | 'cancelled' } & Partial<Pick<EventRow, 'answer' | 'cancelled' | 'closedBy'>>,
): Promise<StoredEvent | undefined> {
  const { state, answer, cancelled, closedBy = null } = outcome;
  const [closed] = await closer(tx.db).execute({
    id,
    now,
    state,
    closedBy,
    answer: answer ? JSON.stringify(answer) : null,
    cancelled: cancelled ? JSON.stringify(cancelled) : null,
    action: answer ? 'event.answer' : 'event.decline',
    label: answer?.label ?? null,
  });
  if (!closed) return undefined;
  tx.signal('changed', closed.owner);
  tx.signal('closed', id);
  return closed;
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
  // Given `is null`, a plan made while the table was small walks the index of all unseen events, and not the key.
  await updateEvents(tx, and(hasId(ids), sql`num_nulls(${events.seenAt}) = 1`), { seenAt: now });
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

/**
 * Notes that agents are waiting on these events, off the feed. Returns those that have closed meanwhile. Rows are locked
 * in one order, so two replicas cannot deadlock.
 */
export async function stampWaited({ db }: Pick<Tx, 'db'>, ids: readonly string[], now: number): Promise<string[]> {
  const closed = await rowsOf<{ id: string }>(
    db,
    sql`with waited as (select id, closed_at from events where ${hasId(ids)}),
    stamped as (insert into wait_stamps (event_id, at) select id, ${now}::bigint from waited order by id
      on conflict (event_id) do update set at = excluded.at)
    select id from waited where closed_at is not null`,
  );
  return closed.map(({ id }) => id);
}

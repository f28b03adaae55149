import { and, asc, eq, getTableColumns, gt, or, sql } from 'drizzle-orm';
import { type Db, nextChange, rowsOf } from '../driver.ts';
import { events, sessions } from '../schema/events.ts';
import { type WorkerRow, type WorkerStatus, workers } from '../schema/workers.ts';
import type { Tx } from '../writer.ts';
import { hasId, isPending, type Reading, type StoredEvent, selectEvents } from './read-events.ts';

/** Replicas' clocks may disagree, so leases go by the database's. */
const databaseNow = sql`(extract(epoch from clock_timestamp()) * 1000)::bigint`;

/** A worker that no hub polls is not online, whatever its last hub wrote. */
export function listWorkers(db: Db): Promise<WorkerRow[]> {
  const online = sql<boolean>`${workers.online} and ${workers.heldUntil} > ${databaseNow}`;
  return db
    .select({ ...getTableColumns(workers), online })
    .from(workers)
    .orderBy(asc(workers.name));
}

export async function readWorker(db: Db, nameOrId: string): Promise<WorkerRow | undefined> {
  const [row] = await db
    .select()
    .from(workers)
    .where(or(eq(workers.name, nameOrId), eq(workers.id, nameOrId)));
  return row;
}

export async function saveWorker(tx: Tx, row: typeof workers.$inferInsert): Promise<void> {
  await tx.db.insert(workers).values(row).onConflictDoUpdate({ target: workers.id, set: row });
  tx.signal('workers');
}

export async function updateWorker(tx: Tx, id: string, change: Partial<WorkerRow>): Promise<void> {
  await tx.db.update(workers).set(change).where(eq(workers.id, id));
  tx.signal('workers');
}

export async function deleteWorker(tx: Tx, id: string): Promise<void> {
  await tx.db.delete(workers).where(eq(workers.id, id));
  tx.signal('workers');
}

export interface Lease {
  holder: string;
  forMs: number;
  /** Where no other hub can be running, a lease that is still valid is a dead process's. */
  alone: boolean;
}

/** Renews this hub's leases and takes those that have run out. Rows that another hub is writing wait for the next call. */
export async function leaseWorkers(db: Db, { holder, forMs, alone }: Lease): Promise<void> {
  const free = alone ? sql`true` : sql`holder = ${holder} or held_until < ${databaseNow}`;
  await db.execute(sql`update workers set holder = ${holder}, held_until = ${databaseNow} + ${forMs}
    where id in (select id from workers where ${free} for update skip locked)`);
}

export async function releaseWorkers(tx: Tx, holder: string): Promise<void> {
  await tx.db.update(workers).set({ holder: null, heldUntil: 0 }).where(eq(workers.holder, holder));
  tx.signal('workers');
}

export async function saveStatuses(db: Db, holder: string, statuses: (WorkerStatus & { id: string })[]): Promise<void> {
  await db.execute(sql`update workers w set cursor = s.cursor, online = s.online, last_seen_at = s."lastSeenAt",
      queued = s.queued, version = s.version, compatible = s.compatible, problem = s.problem
    from json_to_recordset(${JSON.stringify(statuses)}::text::json) as s(id text, cursor bigint, online boolean,
      "lastSeenAt" bigint, queued integer, version text, compatible boolean, problem text)
    where w.id = s.id and w.id in (select id from workers where holder = ${holder} for update skip locked)`);
}

/** Notes that items up to `seq` are applied, and returns how far that was so before: all the way, if the worker is gone. */
export async function claimItems(db: Db, id: string, seq: number): Promise<number> {
  const [before] = await rowsOf<{ applied: number }>(
    db,
    sql`update workers w set applied = ${seq}::bigint from workers earlier
    where w.id = ${id} and earlier.id = ${id} and w.applied < ${seq}::bigint returning earlier.applied::float8`,
  );
  return before?.applied ?? seq;
}

/** One owner's events that changed after a position, in feed order and without their bulk. */
export function readChangesOf(db: Db, owner: string, after: number, limit: number): Promise<StoredEvent[]> {
  const where = and(gt(events.change, after), eq(events.owner, owner));
  return selectEvents(db, where, { brief: true, order: asc(events.change), limit });
}

export async function readOwnEvents(db: Db, owner: string, ids: string[], reading?: Reading): Promise<StoredEvent[]> {
  return ids.length ? selectEvents(db, and(hasId(ids), eq(events.owner, owner)), reading) : [];
}

export async function keepOwnIds(db: Db, owner: string, ids: string[]): Promise<string[]> {
  const own = await db
    .select({ id: events.id })
    .from(events)
    .where(and(hasId(ids), eq(events.owner, owner)));
  return own.map(({ id }) => id);
}

export async function listOwnersWithPending(db: Db): Promise<string[]> {
  const rows = await db.selectDistinct({ owner: events.owner }).from(events).where(isPending);
  return rows.map(({ owner }) => owner);
}

/** Puts a worker's blocked sessions on the feed again, since each shows whether its worker is online. */
export async function touchBlockedSessions(tx: Tx, owner: string): Promise<void> {
  const blocked = sql`${sessions.id} = any(array(select session_id from events where state = 'pending'))`;
  await tx.db
    .update(sessions)
    .set({ change: nextChange })
    .where(and(eq(sessions.owner, owner), blocked));
  tx.signal('changed', '');
  tx.signal('workers');
}

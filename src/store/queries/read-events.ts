import { and, asc, desc, eq, getTableColumns, isNull, lt, ne, type SQL, sql } from 'drizzle-orm';
import type { SessionFacts } from '../../contract/session.ts';
import { builtOnce, type Db, rowsOf, textList } from '../driver.ts';
import type { DeliveryRow } from '../schema/deliveries.ts';
import { type EventRow, events, sessions } from '../schema/events.ts';

type Nullable<Shape> = { [Key in keyof Shape]-?: Shape[Key] | null };

export type StoredReceipt = Pick<DeliveryRow, 'channel' | 'name' | 'status' | 'reason' | 'statusAt' | 'dueAt'>;

/** An event with all that is needed to present it. */
export interface StoredEvent extends EventRow {
  /** Null without a session, and when the session is another owner's. */
  sessionFacts: Nullable<SessionFacts> | null;
  receipts: StoredReceipt[];
  waitedAt: number | null;
}

/** A row of `deliveries`, under the alias `d`, as a StoredReceipt. */
export const receiptJson = `json_build_object('channel', d.channel, 'name', d.name, 'status', d.status, 'reason', d.reason, 'statusAt', d.status_at, 'dueAt', d.due_at)`;

export const waitedAt = sql<number | null>`(select at::float8 from wait_stamps where event_id = "events"."id")`;

/** The columns of a StoredEvent. */
export const whole = {
  ...getTableColumns(events),
  waitedAt,
  sessionFacts: sql`(select json_build_object('agent', s.agent, 'project', s.project, 'title', s.title, 'host', s.host,
    'cost', s.cost, 'background', s.background)::text
    from ${sessions} s where s.id = "events"."session_id" and s.owner = "events"."owner")`.mapWith(
    (json: string): StoredEvent['sessionFacts'] => JSON.parse(json),
  ),
  receipts: sql`(select coalesce(json_agg(${sql.raw(receiptJson)} order by d.name), '[]')::text
    from deliveries d where d.event_id = "events"."id")`.mapWith((json: string): StoredReceipt[] => JSON.parse(json)),
};

const brief = { ...whole, bulk: sql<null>`null` };

export interface Reading {
  /** Leaves out `bulk`, as lists and the feed do. */
  brief?: boolean;
  order?: SQL;
  limit?: number;
}

export function selectEvents(db: Db, where: SQL | undefined, reading: Reading = {}): Promise<StoredEvent[]> {
  const query = db
    .select(reading.brief ? brief : whole)
    .from(events)
    .where(where)
    .$dynamic();
  if (reading.order) query.orderBy(reading.order);
  return reading.limit ? query.limit(reading.limit) : query;
}

export function hasId(ids: readonly string[]): SQL {
  const [only] = ids;
  return only !== undefined && ids.length === 1 ? eq(events.id, only) : sql`${events.id} = any(${textList(ids)})`;
}

const readerById = builtOnce((db) =>
  db
    .select(whole)
    .from(events)
    .where(eq(events.id, sql.placeholder('id')))
    .prepare('event'),
);

export async function readEvent(db: Db, id: string): Promise<StoredEvent | undefined> {
  return (await readerById(db).execute({ id }))[0];
}

export async function readEvents(db: Db, ids: readonly string[], reading?: Reading): Promise<StoredEvent[]> {
  const [only] = ids;
  if (only === undefined || ids.length > 1 || reading) return selectEvents(db, hasId(ids), reading);
  const event = await readEvent(db, only);
  return event ? [event] : [];
}

export const isPending: SQL = sql`${events.state} = 'pending'`;

export function listEvents(db: Db, page: { session?: string; before?: number; limit: number }): Promise<StoredEvent[]> {
  const where = and(
    isNull(events.clearedAt),
    page.session === undefined ? undefined : eq(events.sessionId, page.session),
    page.before === undefined ? undefined : lt(events.seq, page.before),
  );
  return selectEvents(db, where, { brief: true, order: desc(events.seq), limit: page.limit });
}

function isOutstandingIn(owner: string, sessionId: string): SQL {
  return sql`session_id = ${sessionId} and owner = ${owner}
    and (state = 'pending' or (state = 'answered' and collected_at is null))`;
}

export function listOutstanding(db: Db, owner: string, sessionId: string): Promise<StoredEvent[]> {
  return selectEvents(db, isOutstandingIn(owner, sessionId), { order: asc(events.seq) });
}

export async function hasOutstanding(db: Db, owner: string, sessionId: string): Promise<boolean> {
  return (await rowsOf(db, sql`select 1 from events where ${isOutstandingIn(owner, sessionId)} limit 1`)).length > 0;
}

/** The send that `key` would replace. */
export async function findKeyed(
  db: Db,
  event: Pick<EventRow, 'owner' | 'sessionId'> & { key: string },
): Promise<StoredEvent | undefined> {
  const where = and(
    eq(events.owner, event.owner),
    eq(events.key, event.key),
    sql`${events.sessionId} is not distinct from ${event.sessionId}`,
  );
  return (await selectEvents(db, where, { brief: true, order: desc(events.seq), limit: 1 }))[0];
}

/** The send that makes one with this `dedupe` key needless. */
export async function findDuplicate(
  db: Db,
  event: Pick<EventRow, 'id' | 'owner' | 'project' | 'createdAt'> & { dedupe: string },
): Promise<StoredEvent | undefined> {
  const where = and(
    ne(events.id, event.id),
    eq(events.owner, event.owner),
    eq(events.dedupe, event.dedupe),
    sql`${events.expiresAt} > ${event.createdAt}`,
    sql`${events.project} is not distinct from ${event.project}`,
  );
  return (await selectEvents(db, where, { limit: 1 }))[0];
}

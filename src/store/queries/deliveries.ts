// The queue's rows. Each statement takes any number of them as one JSON parameter.
import {
  and,
  eq,
  getTableColumns,
  inArray,
  isNotNull,
  isNull,
  ne,
  not,
  notInArray,
  or,
  type SQL,
  sql,
} from 'drizzle-orm';
import { type Db, rowsOf, textList } from '../driver.ts';
import { type DeliveryRow, deliveries, deliveryCounts, destinations } from '../schema/deliveries.ts';
import { events } from '../schema/events.ts';
import type { Tx } from '../writer.ts';
import { isPending } from './read-events.ts';
import { touchEvents } from './update-events.ts';

const columns = Object.entries(getTableColumns(deliveries));
const rowJson = sql.raw(`json_build_object(${columns.map(([key, { name }]) => `'${key}', d.${name}`).join()})`);
const recordType = sql.raw(columns.map(([key, column]) => `"${key}" ${column.getSQLType()}`).join());

const fixed = new Set(['eventId', 'destinationId', 'channel', 'name']);
/** A device may report "shown" before the push service's own reply is recorded, and nothing takes that back. */
const keptOnceShown = new Set(['status', 'statusAt', 'reason']);
const assignments = sql.raw(
  columns
    .filter(([key]) => !fixed.has(key))
    .map(([key, { name }]) =>
      keptOnceShown.has(key)
        ? `${name} = case when d.status = 'shown' then d.${name} else new."${key}" end`
        : `${name} = new."${key}"`,
    )
    .join(),
);

async function readJson<Result>(db: Db, value: SQL): Promise<Result> {
  const [row] = await rowsOf<{ result: string }>(db, sql`select (${value})::text as result`);
  return JSON.parse(row?.result ?? 'null');
}

export interface Claim {
  destinationId: string;
  /** Oldest first. */
  rows: DeliveryRow[] | null;
  /** Rows that waited for a summary, which come all at once. */
  gathered: DeliveryRow[] | null;
  /** The first time after now at which another of its rows falls due. */
  nextDueAt: number | null;
}

export const gatherLimit = 2000;

/** Locks the rows that are due, up to a limit for each destination, so that no backlog stands before another's rows. */
export async function claimDue(tx: Tx, lanes: { id: string; limit: number }[], now: number): Promise<Claim[]> {
  const due = (where: SQL, limit: SQL): SQL => sql`(select json_agg(${rowJson} order by d.due_at, d.event_id) from (
    select * from deliveries where destination_id = lane.id and due_at <= ${now} and ${where}
    order by due_at limit ${limit} for update skip locked) d)`;
  const claims = sql`select json_agg(json_build_object(
      'destinationId', lane.id,
      'rows', ${due(sql`coalesce(held_by, '') not in ('fold', 'quiet-hours')`, sql`lane."limit"`)},
      'gathered', ${due(sql`held_by in ('fold', 'quiet-hours')`, sql.raw(String(gatherLimit)))},
      'nextDueAt', (select min(due_at) from deliveries where destination_id = lane.id and due_at > ${now})))
    from json_to_recordset(${JSON.stringify(lanes)}::text::json) as lane(id text, "limit" int)`;
  return (await readJson<Claim[] | null>(tx.db, claims)) ?? [];
}

export interface DeliveryChange {
  before: DeliveryRow;
  after: DeliveryRow;
  /** The totals that it adds one to. */
  counts: string[];
}

function changesReceipt({ before, after }: DeliveryChange): boolean {
  return before.status !== after.status || (!after.leased && (before.dueAt !== after.dueAt || before.leased));
}

/** Writes rows and their totals, and puts the changed receipts on the feed. A row that was tried anew is left alone. */
export async function saveDeliveries(tx: Tx, changes: DeliveryChange[]): Promise<void> {
  if (changes.length === 0) return;
  const records = changes.map(({ before, after }) => ({ ...after, lastTry: before.triedAt }));
  const counts = changes.flatMap((change) => change.counts);
  await tx.db.execute(sql`with counted as (
      insert into delivery_counts (name, count)
      select name, count(*) from unnest(${textList(counts)}) name group by name
      on conflict (name) do update set count = delivery_counts.count + excluded.count
    )
    update deliveries d set ${assignments}
    from json_to_recordset(${JSON.stringify(records)}::text::json) as new(${recordType}, "lastTry" bigint)
    where d.event_id = any(${textList([...new Set(records.map(({ eventId }) => eventId))])})
      and d.event_id = new."eventId" and d.destination_id = new."destinationId"
      and d.tried_at is not distinct from new."lastTry"`);
  const shown = new Set(changes.filter(changesReceipt).map(({ after }) => after.eventId));
  if (shown.size) await touchEvents(tx, [...shown]);
}

export function readDeliveries(db: Db, eventIds: string[]): Promise<DeliveryRow[]> {
  return db
    .select()
    .from(deliveries)
    .where(sql`${deliveries.eventId} = any(${textList(eventIds)})`);
}

/** When each burst was pushed to each destination since a time, oldest first. */
export async function readBursts(
  db: Db,
  keys: string[],
  since: number,
): Promise<[destinationId: string, burstKey: string, times: number[]][]> {
  const bursts = sql`select coalesce(json_agg(burst), '[]') from (
    select json_build_array(destination_id, burst_key, json_agg(tried_at order by tried_at)) as burst from deliveries
    where burst_key = any(${textList(keys)}) and tried_at > ${since} group by destination_id, burst_key) bursts`;
  return readJson(db, bursts);
}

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

export async function rejudgeClosed(tx: Tx, now: number): Promise<void> {
  await tx.db.execute(sql`update deliveries d set due_at = ${now}, watching = false where d.watching and not d.leased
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
  const ended = { dueAt: null, heldBy: null, watching: false, leased: false };
  const skipped = { status: 'skipped', reason, statusAt: now } as const;
  await saveDeliveries(
    tx,
    rows.map((before) => ({ before, after: { ...before, ...ended, ...(before.pushes ? {} : skipped) }, counts: [] })),
  );
}

/** Only a row that was sent can have been shown. */
export async function markShown(tx: Tx, eventId: string, destinationId: string, now: number): Promise<void> {
  const [row] = await tx.db
    .update(deliveries)
    .set({ status: 'shown', statusAt: now, reason: null })
    .where(
      and(
        eq(deliveries.eventId, eventId),
        eq(deliveries.destinationId, destinationId),
        isNotNull(deliveries.triedAt),
        ne(deliveries.status, 'shown'),
      ),
    )
    .returning({ channel: deliveries.channel });
  if (!row) return;
  await tx.db
    .insert(deliveryCounts)
    .values({ name: `outcome ${row.channel} shown`, count: 1 })
    .onConflictDoUpdate({ target: deliveryCounts.name, set: { count: sql`${deliveryCounts.count} + 1` } });
  await touchEvents(tx, [eventId]);
}

/** Leaves an event that was just stored with one delivery, which is tried even if its destination is dead. */
export async function aimAt(tx: Tx, eventId: string, destinationId: string, now: number): Promise<void> {
  const ofEvent = eq(deliveries.eventId, eventId);
  await tx.db.delete(deliveries).where(and(ofEvent, ne(deliveries.destinationId, destinationId)));
  await tx.db.update(deliveries).set({ status: 'queued', reason: null, dueAt: now }).where(ofEvent);
}

export async function readCounts(db: Db): Promise<Map<string, number>> {
  return new Map((await db.select().from(deliveryCounts)).map(({ name, count }) => [name, count]));
}

/** The rows that the policy has not held and no service has taken yet, and since when the oldest has waited. */
export function readBacklog(db: Db, now: number): Promise<{ queued: number; oldestAt: number | null }> {
  const backlog = sql`select json_build_object('queued', count(*), 'oldestAt', min(status_at)) from deliveries
    where due_at is not null and status = 'queued' and (due_at <= ${now} or attempts > 0)`;
  return readJson(db, backlog);
}

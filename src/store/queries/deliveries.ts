// The queue's rows. Each statement takes any number of them as one JSON parameter.
import { and, eq, getTableColumns, isNotNull, ne, type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf, textList } from '../driver.ts';
import { type DeliveryRow, deliveries } from '../schema/deliveries.ts';
import { events } from '../schema/events.ts';
import type { Tx } from '../writer.ts';
import { addToCounts, countNames } from './delivery-counts.ts';
import { hasId, type StoredEvent } from './read-events.ts';
import { touchEvents } from './update-events.ts';

const columns = Object.entries(getTableColumns(deliveries));
const namedByKey = sql.raw(columns.map(([key, { name }]) => `${name} as "${key}"`).join());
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
  const due = (where: SQL, limit: SQL): SQL => sql`(select json_agg(d order by d."dueAt", d."eventId") from (
    select ${namedByKey} from deliveries where destination_id = lane.id and due_at <= ${now} and ${where}
    order by due_at limit ${limit} for update skip locked) d)`;
  const claims = sql`select json_agg(json_build_object(
      'destinationId', lane.id,
      'rows', ${due(sql`coalesce(held_by, '') not in ('fold', 'quiet-hours')`, sql`lane."limit"`)},
      'gathered', ${due(sql`held_by in ('fold', 'quiet-hours')`, sql.raw(String(gatherLimit)))},
      'nextDueAt', (select min(due_at) from deliveries where destination_id = lane.id and due_at > ${now})))
    from json_to_recordset(${JSON.stringify(lanes)}::text::json) as lane(id text, "limit" int)`;
  return (await readJson<Claim[] | null>(tx.db, claims)) ?? [];
}

const eventColumns = sql.raw(
  Object.entries(getTableColumns(events))
    .filter(([key]) => key !== 'bulk')
    .map(([key, { name, dataType }]) => `${name}${dataType === 'custom' ? '::json' : ''} as "${key}"`)
    .join(),
);

/**
 * Events without what neither the policy nor a push uses: receipts, waits and a form's fields. Each is one JSON text,
 * which the drivers pass on several times faster than thirty cells.
 */
export async function readClaimedEvents(db: Db, ids: string[]): Promise<StoredEvent[]> {
  const rows = await rowsOf<{ event: string }>(
    db,
    sql`select to_json(found)::text as event from (select ${eventColumns}, '[]'::json as receipts, null as "waitedAt",
      case when bulk is not null then json_strip_nulls(json_build_object('detail', bulk::json -> 'detail')) end as bulk,
      (select to_json(facts) from (select agent, project, title, host, cost, background from sessions
        where id = events.session_id and owner = events.owner) facts) as "sessionFacts"
      from events where ${hasId(ids)}) found`,
  );
  return rows.map(({ event }) => JSON.parse(event));
}

/** A row that the queue has no reason to look at again. */
export const finished = { dueAt: null, heldBy: null, watching: false, leased: false } as const;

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
  await tx.db.execute(sql`with counted as (${addToCounts(counts)})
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
  await tx.db.execute(addToCounts([countNames.outcome(row.channel, 'shown')]));
  await touchEvents(tx, [eventId]);
}

/** Leaves an event that was just stored with one delivery, which is tried even if its destination is dead. */
export async function aimAt(tx: Tx, eventId: string, destinationId: string, now: number): Promise<void> {
  const ofEvent = eq(deliveries.eventId, eventId);
  await tx.db.delete(deliveries).where(and(ofEvent, ne(deliveries.destinationId, destinationId)));
  await tx.db.update(deliveries).set({ status: 'queued', reason: null, dueAt: now }).where(ofEvent);
}

// The hot path: any number of events and their deliveries in one statement, fed by one JSON parameter.
import { sql } from 'drizzle-orm';
import { rowsOf } from '../driver.ts';
import { type EventRow, events } from '../schema/events.ts';
import type { Tx } from '../writer.ts';
import { receiptJson, type StoredEvent, type StoredReceipt } from './read-events.ts';

const given = [
  'id',
  'owner',
  'digest',
  'kind',
  'state',
  'sessionId',
  'project',
  'type',
  'level',
  'code',
  'selfHealing',
  'hasButtons',
  'key',
  'dedupe',
  'title',
  'message',
  'content',
  'bulk',
  'bytes',
  'createdAt',
  'expiresAt',
] as const;

export type NewEvent = Pick<EventRow, (typeof given)[number]>;

const columns = given.map((name) => `"${events[name].name}"`).join();
const fields = given.map((name) => `"${name}"`).join();
const recordType = given.map((name) => `"${name}" ${events[name].getSQLType()}`).join();

const head = sql.raw(`with incoming as (select *, nextval('changes') as seq from json_to_recordset(`);
const tail = sql.raw(`::text::json) as event(${recordType})),
  stored as (
    insert into events (seq, change, ${columns}) select seq, seq, ${fields} from incoming
    on conflict (id) do nothing returning id, seq, needs_you
  ),
  d as (
    insert into deliveries (event_id, destination_id, channel, name, status, reason, status_at, due_at)
    select stored.id, place.id, place.channel, place.name,
      case when place.dead_at is null then 'queued' else 'failed' end,
      case when place.dead_at is not null then place.problem end,
      incoming."createdAt",
      case when place.dead_at is null then incoming."createdAt" end
    from destinations place cross join (stored join incoming using (seq))
    returning *
  )
  select json_build_array(
    (select json_agg(json_build_array(id, seq, needs_you)) from stored),
    (select json_agg(json_build_array(event_id, destination_id, `);
const end = sql.raw(`) order by name) from d))::text as result`);

type Result = [[id: string, seq: number, needsYou: boolean][] | null, [string, string, StoredReceipt][] | null];

/** Written out, since spreading an object of this size takes longer than inserting its row. */
function asStored(draft: NewEvent, seq: number, needsYou: boolean, receipts: StoredReceipt[]): StoredEvent {
  return {
    id: draft.id,
    owner: draft.owner,
    digest: draft.digest,
    kind: draft.kind,
    state: draft.state,
    sessionId: draft.sessionId,
    project: draft.project,
    type: draft.type,
    level: draft.level,
    code: draft.code,
    selfHealing: draft.selfHealing,
    hasButtons: draft.hasButtons,
    key: draft.key,
    dedupe: draft.dedupe,
    title: draft.title,
    message: draft.message,
    content: draft.content,
    bulk: draft.bulk,
    bytes: draft.bytes,
    createdAt: draft.createdAt,
    expiresAt: draft.expiresAt,
    seq,
    change: seq,
    needsYou,
    receipts,
    sessionFacts: null,
    snoozedUntil: null,
    closedAt: null,
    closedBy: null,
    answer: null,
    cancelled: null,
    waitedAt: null,
    collectedAt: null,
    seenAt: null,
    clearedAt: null,
    clearedBy: null,
  };
}

/** Returns each event as stored, or undefined where its id was taken already, also by an earlier one of these. */
export async function insertEvents(tx: Tx, drafts: NewEvent[]): Promise<(StoredEvent | undefined)[]> {
  // An object that lands in a text column keeps its JSON text.
  const records = JSON.stringify(drafts);
  const [row] = await rowsOf<{ result: string }>(tx.db, sql`${head}${records}${tail}${receiptJson}${end}`);
  const [stored, queued] = JSON.parse(row?.result ?? '[]') as Result;
  const placed = new Map(
    stored?.map(([id, seq, needsYou]) => [id, { seq, needsYou, receipts: [] as StoredReceipt[] }]),
  );
  for (const [id, destinationId, receipt] of queued ?? []) {
    placed.get(id)?.receipts.push(receipt);
    tx.signal('due', destinationId);
  }
  return drafts.map((draft) => {
    const place = placed.get(draft.id);
    if (!place) return undefined;
    placed.delete(draft.id);
    tx.signal('changed', draft.owner);
    if (draft.state === 'pending' && draft.expiresAt) tx.signal('deadline', String(draft.expiresAt));
    return asStored(draft, place.seq, place.needsYou, place.receipts);
  });
}

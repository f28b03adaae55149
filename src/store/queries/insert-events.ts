// The hot path: any number of events, their deliveries and what they say of their sessions, in one statement.
import { sql } from 'drizzle-orm';
import type { SessionRef } from '../../contract/session.ts';
import { rowsOf, writerLock } from '../driver.ts';
import { type EventRow, events, type SessionRow } from '../schema/events.ts';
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

/** Most events have none of these. Left out, they are not written as JSON and parsed again. */
type Rare = 'type' | 'code' | 'key' | 'dedupe' | 'bulk';

export type NewEvent = Pick<EventRow, Exclude<(typeof given)[number], Rare>> & {
  [Name in Rare]?: NonNullable<EventRow[Name]>;
};

const columns = given.map((name) => `"${events[name].name}"`).join();
const fields = given.map((name) => `"${name}"`).join();
const recordType = given.map((name) => `"${name}" ${events[name].getSQLType()}`).join();

/** What the events of one statement say of one session. */
export interface Activity extends SessionRef {
  owner: string;
  at: number;
}

export type NotedSession = NonNullable<StoredEvent['sessionFacts']> &
  Pick<SessionRow, 'id' | 'owner' | 'state' | 'noticeId'>;

const facts = ['agent', 'project', 'title', 'host', 'cost'];
const eachFact = (term: (fact: string) => string, separator = ', '): string => facts.map(term).join(separator);
/** A session that says nothing new is written at most this often, since its row costs as much as an event's. */
const activityGrainMs = 1000;

/** The statement's text, cut at its three parameters. */
const statement = `with activity as (
    select * from json_to_recordset($::text::json)
    as activity(id text, owner text, ${eachFact((fact) => `${fact} text`)}, background boolean, at bigint)
  ),
  known as materialized (select s.* from activity, lateral (select * from sessions where id = activity.id limit 1) s),
  allowed as (
    select not ($::boolean and exists (select from known where state <> 'running')) as yes from pg_advisory_xact_lock(${writerLock})
  ),
  incoming as (
    select *, nextval('changes') as seq from json_to_recordset($::text::json) as event(${recordType})
    where (select yes from allowed)
  ),
  stored as (
    insert into events (seq, change, ${columns}) select seq, seq, ${fields} from incoming
    on conflict (id) do nothing returning id, seq, needs_you, session_id, created_at
  ),
  d as (
    insert into deliveries (event_id, destination_id, channel, name, status, reason, status_at, due_at)
    select stored.id, place.id, place.channel, place.name,
      case when place.dead_at is null then 'queued' else 'failed' end,
      case when place.dead_at is not null then place.problem end,
      stored.created_at,
      case when place.dead_at is null then stored.created_at end
    from destinations place cross join stored
    returning *
  ),
  noted as (
    insert into sessions as s (id, change, owner, ${facts}, background, state, state_at, started_at, last_activity_at)
    select a.id, nextval('changes'), a.owner, ${eachFact((fact) => `a.${fact}`)}, a.background, 'running', at, at, at
    from activity a left join known k using (id)
    where (k.owner is null or at >= k.last_activity_at + ${activityGrainMs} or (k.background is null and a.background is not null)
      or ${eachFact((fact) => `coalesce(a.${fact}, k.${fact}) is distinct from k.${fact}`, ' or ')})
      and a.id = any(array(select session_id from stored))
    on conflict (id) do update set change = excluded.change, owner = excluded.owner,
      ${eachFact((fact) => `${fact} = coalesce(excluded.${fact}, s.${fact})`)},
      background = coalesce(s.background, excluded.background), last_activity_at = excluded.last_activity_at
    where s.owner is null or s.owner = excluded.owner
    returning *
  )
  select json_build_array(
    (select yes from allowed),
    (select json_agg(json_build_array(id, seq, needs_you)) from stored),
    (select json_agg(json_build_array(event_id, destination_id, ${receiptJson}) order by name) from d),
    (select json_agg(s) from (select id, owner, state, notice_id as "noticeId", ${facts}, background
      from (select * from known union all select * from noted) both_versions) s)
  )::text as result`
  .split('$')
  .map((part) => sql.raw(part));

type Result = [
  allowed: boolean,
  stored: [id: string, seq: number, needsYou: boolean][] | null,
  queued: [eventId: string, destinationId: string, receipt: StoredReceipt][] | null,
  sessions: NotedSession[] | null,
];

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
    type: draft.type ?? null,
    level: draft.level,
    code: draft.code ?? null,
    selfHealing: draft.selfHealing,
    hasButtons: draft.hasButtons,
    key: draft.key ?? null,
    dedupe: draft.dedupe ?? null,
    title: draft.title,
    message: draft.message,
    content: draft.content,
    bulk: draft.bulk ?? null,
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

export interface Inserted {
  /** Each event as stored, or undefined where its id was taken already, also by an earlier one of these. */
  events: (StoredEvent | undefined)[];
  sessions: Map<string, NotedSession>;
}

/**
 * It takes the writers' lock itself, so it needs no transaction around it. With `onlyIfRunning` it writes nothing and
 * returns undefined if a session is in another state. A session takes `background` only once, so that the switch on its
 * page is not undone by the next event.
 */
export async function insertEvents(
  tx: Tx,
  drafts: NewEvent[],
  activity: Activity[],
  onlyIfRunning: boolean,
): Promise<Inserted | undefined> {
  const [first, second, third, fourth] = statement;
  // An object that lands in a text column keeps its JSON text.
  const [row] = await rowsOf<{ result: string }>(
    tx.db,
    sql`${first}${JSON.stringify(activity)}${second}${onlyIfRunning}${third}${JSON.stringify(drafts)}${fourth}`,
  );
  const [allowed, stored, queued, noted] = JSON.parse(row?.result ?? '[]') as Result;
  if (!allowed) return undefined;
  const placed = new Map(
    stored?.map(([id, seq, needsYou]) => [id, { seq, needsYou, receipts: [] as StoredReceipt[] }]),
  );
  for (const [id, destinationId, receipt] of queued ?? []) {
    placed.get(id)?.receipts.push(receipt);
    tx.signal('due', destinationId);
  }
  // Of a session's two versions the newer comes later.
  const sessions = new Map(noted?.map((session) => [session.id, session]));
  const results = drafts.map((draft) => {
    const place = placed.get(draft.id);
    if (!place) return undefined;
    placed.delete(draft.id);
    tx.signal('changed', draft.owner);
    if (draft.state === 'pending' && draft.expiresAt) tx.signal('deadline', String(draft.expiresAt));
    const event = asStored(draft, place.seq, place.needsYou, place.receipts);
    const session = sessions.get(draft.sessionId ?? '');
    if (session?.owner === draft.owner) event.sessionFacts = session;
    return event;
  });
  return { events: results, sessions };
}

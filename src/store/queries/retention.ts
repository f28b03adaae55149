import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf, textList } from '../driver.ts';
import type { Tx } from '../writer.ts';

/** The order in which events are given up. */
export const ranks = { read: 0, unread: 1, needsYou: 2, kept: 3 } as const;

/** The times that decide an event's fate. */
export interface Horizon {
  /** An answer given after this is kept until it is collected. */
  answeredAfter: number;
  /** Read history from before this has aged out. */
  readBefore: number;
  /** For uploads that no event has taken up: those from before these times have aged out, and the fresh are kept. */
  uploads: { unfinishedBefore: number; finishedBefore: number; freshAfter: number };
}

export interface Amount {
  events: number;
  bytes: number;
}

/** The events of one rank in one stretch of the history. */
export interface Share extends Amount {
  rank: number;
  aged: boolean;
  firstSeq: number;
  lastSeq: number;
  oldestAt: number;
}

function bytesOfFiles(eventIds: SQL): SQL {
  return sql`(select coalesce(sum(size), 0) from files where event_id = any(${eventIds}))`;
}

function weighed({ answeredAfter, readBefore }: Horizon): SQL {
  return sql`select id, seq, change, created_at, cleared_by, rank,
      rank = 0 and coalesce(closed_at, created_at) < ${readBefore}::bigint as aged,
      bytes + coalesce(octet_length(answer), 0) as text_bytes
    from events, lateral (select case
      when state = 'pending' or (answer is not null and collected_at is null and closed_at > ${answeredAfter}::bigint) then 3
      when needs_you then 2 when seen_at is null then 1 else 0 end as rank) ranked`;
}

/** Sums up the newest events before a position. Files are looked up once a share, which takes half the time of once an event. */
export function weighStretch(db: Db, horizon: Horizon, before: number, limit: number): Promise<Share[]> {
  return rowsOf(
    db,
    sql`select rank, aged, cardinality(ids) as events, (text_bytes + ${bytesOfFiles(sql`ids`)})::float8 as bytes,
      "firstSeq", "lastSeq", "oldestAt"
    from (select rank, aged, array_agg(id) as ids, sum(text_bytes) as text_bytes, min(seq)::float8 as "firstSeq",
        max(seq)::float8 as "lastSeq", min(created_at)::float8 as "oldestAt"
      from (${weighed(horizon)} where seq < ${before}::bigint order by seq desc limit ${limit}) stretch
      group by rank, aged) shares`,
  );
}

export interface Weighed {
  id: string;
  bytes: number;
}

/** The events of a share, newest first, without those that have changed since feed position `upTo`. */
export function listShare(db: Db, horizon: Horizon, share: Share, upTo: number): Promise<Weighed[]> {
  return rowsOf(
    db,
    sql`select id, (text_bytes + ${bytesOfFiles(sql`array[event.id]`)})::float8 as bytes from (${weighed(horizon)}) event
    where seq between ${share.firstSeq}::bigint and ${share.lastSeq}::bigint and rank = ${share.rank}::int
      and aged = (${Number(share.aged)}::int = 1) and change + 0 <= ${upTo}::bigint
    order by event.seq desc`,
  );
}

/**
 * Deletes events with their receipts and files. It spares one that has changed since `upTo`, and a replaced send that
 * is still to be delivered, whose push is the only one that its replacements get.
 */
export async function deleteEvents(tx: Tx, ids: string[], upTo: number): Promise<void> {
  await tx.db.execute(sql`with gone as (
      delete from events where id = any(${textList(ids)}) and change + 0 <= ${upTo}::bigint and state <> 'pending'
        and (cleared_by is distinct from 'replacement'
          or not exists (select from deliveries where event_id = events.id and due_at + 0 is not null))
      returning id
    ) delete from deliveries where event_id = any(array(select id from gone))`);
}

/** The bytes of the uploads that no event has taken up. */
export async function weighLooseUploads(db: Db): Promise<number> {
  const [row] = await rowsOf<{ bytes: number | null }>(
    db,
    sql`select sum(size)::float8 as bytes from files where event_id is null`,
  );
  return row?.bytes ?? 0;
}

/** Those of them that have aged out or find no room, which goes first to `favoured`'s and then to the newest. */
export function listSurplusUploads(
  db: Db,
  { uploads: { unfinishedBefore, finishedBefore, freshAfter } }: Horizon,
  room: { bytes: number; favoured: string },
  limit: number,
): Promise<Weighed[]> {
  const aged = sql`created_at < case when id is null then ${unfinishedBefore}::bigint else ${finishedBefore}::bigint end`;
  return rowsOf(
    db,
    sql`select upload as id, size as bytes from (select *,
      sum(size) filter (where not ${aged}) over (order by owner = ${room.favoured} desc, created_at desc, upload) as taken
      from files where event_id is null) loose
    where ${aged} or (id is not null and created_at <= ${freshAfter}::bigint and taken > ${room.bytes}::bigint) limit ${limit}`,
  );
}

/** It spares one that an event has taken up meanwhile. */
export async function deleteUploads(tx: Tx, uploads: string[]): Promise<void> {
  await tx.db.execute(sql`delete from files where upload = any(${textList(uploads)}) and event_id is null`);
}

/** Says how many went. */
export async function deleteIdleSessions(tx: Tx, before: number, limit: number): Promise<number> {
  const gone = await rowsOf(
    tx.db,
    sql`delete from sessions where id = any(array(select id from sessions where last_activity_at < ${before}::bigint
      and not exists (select from events where session_id = sessions.id) order by change limit ${limit})) returning id`,
  );
  return gone.length;
}

/** Says how many went. */
export async function deleteOldAudit(tx: Tx, before: number, limit: number): Promise<number> {
  const gone = await rowsOf(
    tx.db,
    sql`delete from audit where id = any(array(select id from audit order by id limit ${limit}))
      and at < ${before}::bigint returning id`,
  );
  return gone.length;
}

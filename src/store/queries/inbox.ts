import { and, asc, desc, eq, isNotNull, isNull, lt, lte, not, or, type SQL, sql } from 'drizzle-orm';
import type { ClearRequest, InboxCounts, InboxScope, SeenRequest } from '../../contract/inbox.ts';
import { type Db, rowsOf } from '../driver.ts';
import { events } from '../schema/events.ts';
import { hasId, isPending, type StoredEvent, selectEvents, waitedAt } from './read-events.ts';
import { hasLiveButtons } from './update-events.ts';

const needsYou = sql`${events.needsYou}`;
const isMissed = sql`(${events.state} = 'expired' and ${events.seenAt} is null)`;
const newestFirst = { brief: true, order: desc(events.seq), limit: 500 };

export async function listNeedingYou(db: Db): Promise<StoredEvent[]> {
  const pending = await selectEvents(db, isPending, { brief: true, order: asc(events.seq) });
  const others = await selectEvents(db, and(needsYou, eq(events.kind, 'send')), newestFirst);
  return [...pending, ...others.reverse()];
}

export function listMissed(db: Db): Promise<StoredEvent[]> {
  return selectEvents(db, isMissed, newestFirst);
}

/** Counting stops at 1,000, since it would otherwise take as long as the history is. */
async function count(db: Db, where: SQL): Promise<number> {
  const [row] = await rowsOf<{ count: number }>(
    db,
    sql`select count(*)::int from (select from events where ${where} limit 1000) found`,
  );
  return row?.count ?? 0;
}

export function countNeedingYou(db: Db): Promise<number> {
  return count(db, needsYou);
}

export async function countInbox(db: Db): Promise<InboxCounts> {
  const [needing, unread] = await Promise.all([countNeedingYou(db), count(db, sql`seen_at is null and not needs_you`)]);
  return { needsYou: needing, unread };
}

/** A bulk action's reach. An agent's is narrowed to its own events. */
export type Scope = InboxScope & { owner?: string };

/** Which events a bulk action may change, and which it must keep and report. */
export interface Selection {
  scope: Scope;
  wanted: SQL | undefined;
  guarded: SQL | undefined;
}

/** What follows `from` in a query of those events in a scope that meet a condition. */
function inScope({ ids, session, project, upTo, owner }: Scope, condition: SQL | undefined): SQL {
  // Found apart, or a plan made while the table was small walks an index of the whole history in search of them.
  const source = ids ? sql`(select * from events where ${hasId(ids)} offset 0) events` : sql`events`;
  const where = and(
    condition,
    session === undefined ? undefined : eq(events.sessionId, session),
    project === undefined ? undefined : eq(events.project, project),
    upTo === undefined ? undefined : lte(events.seq, upTo),
    owner === undefined ? undefined : eq(events.owner, owner),
  );
  return sql`${source} where ${where}`;
}

export function toMarkSeen(request: SeenRequest & Scope): Selection {
  const guarded = request.level === 'engaged' ? isPending : or(needsYou, isMissed);
  return { scope: request, wanted: isNull(events.seenAt), guarded };
}

/** Buttons count as live while their waiter was heard from after `waitedSince`. */
export function toClear(request: ClearRequest, waitedSince: number): Selection {
  const waiterLives = sql`coalesce(${waitedAt}, ${events.createdAt}) > ${waitedSince}`;
  return {
    scope: request,
    wanted: and(isNull(events.clearedAt), request.what === 'history' ? isNotNull(events.seenAt) : undefined),
    guarded: or(needsYou, isMissed, and(hasLiveButtons, waiterLives)),
  };
}

/** The next events that a bulk action may change, going back from a position. */
export function findSelected(
  db: Db,
  { scope, wanted, guarded }: Selection,
  before: number,
  limit: number,
): Promise<{ id: string; seq: number }[]> {
  const free = and(wanted, guarded && not(sql`(${guarded})`), lt(events.seq, before));
  return rowsOf(db, sql`select id, seq::float8 from ${inScope(scope, free)} order by events.seq desc limit ${limit}`);
}

export async function findGuarded(db: Db, { scope, guarded }: Selection): Promise<string[]> {
  const kept = inScope(scope, and(guarded, isNull(events.clearedAt)));
  const rows = await rowsOf<{ id: string }>(db, sql`select id from ${kept} limit 1000`);
  return rows.map(({ id }) => id);
}

/** The session's latest send by this owner that is still listed and unseen. */
export async function findCurrentNotice(db: Db, owner: string, session: string): Promise<string | undefined> {
  const unseen = inScope({ owner, session }, and(eq(events.kind, 'send'), isNull(events.seenAt)));
  const [row] = await rowsOf<{ id: string }>(db, sql`select id from ${unseen} order by seq desc limit 1`);
  return row?.id;
}

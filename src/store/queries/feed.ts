import { and, gt, lte, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../driver.ts';
import { events, sessions } from '../schema/events.ts';
import { type StoredEvent, selectEvents } from './read-events.ts';
import { type StoredSession, selectSessions } from './sessions.ts';

export async function feedHead(db: Db): Promise<number> {
  const [row] = await rowsOf<{ head: number | null }>(
    db,
    sql`select greatest((select max(change) from events), (select max(change) from sessions))::float8 as head`,
  );
  return row?.head ?? 0;
}

export interface StoredChanges {
  events: StoredEvent[];
  sessions: StoredSession[];
  cursor: number;
}

/**
 * What changed after a position. The end of the page is fixed first, in one snapshot of both tables; a row that changes
 * again meanwhile moves past that end, and comes on a later page.
 */
export async function readChanges(db: Db, after: number, limit: number): Promise<StoredChanges> {
  const [page] = await rowsOf<{ end: number | null }>(
    db,
    sql`select max(change)::float8 as "end" from (
      (select change from events where change > ${after} order by change limit ${limit}) union all
      (select change from sessions where change > ${after} order by change limit ${limit})
      order by change limit ${limit}) page`,
  );
  if (!page?.end) return { events: [], sessions: [], cursor: after };
  return {
    events: await selectEvents(db, and(gt(events.change, after), lte(events.change, page.end)), { brief: true }),
    sessions: await selectSessions(db, and(gt(sessions.change, after), lte(sessions.change, page.end))),
    cursor: page.end,
  };
}

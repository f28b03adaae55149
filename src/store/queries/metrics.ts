import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../driver.ts';

interface Tally {
  kind: string;
  level: string;
  events: number;
  lastSeq: number;
}

/** Counts the next events after a feed position. */
export function tallyEventsAfter(db: Db, after: number, limit: number): Promise<Tally[]> {
  return rowsOf(
    db,
    sql`select kind, level, count(*)::int as events, max(seq)::float8 as "lastSeq"
    from (select kind, level, seq from events where seq > ${after}::bigint order by seq limit ${limit}) next group by kind, level`,
  );
}

export async function countPending(db: Db): Promise<number> {
  const [row] = await rowsOf<{ pending: number }>(
    db,
    sql`select count(*)::int as pending from events where state = 'pending'`,
  );
  return row?.pending ?? 0;
}

export async function ping(db: Db): Promise<void> {
  await db.execute(sql`select 1`);
}

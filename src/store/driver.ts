import { type SQL, sql } from 'drizzle-orm';
import type { PgDatabase, PgQueryResultHKT } from 'drizzle-orm/pg-core';

/** The database, or a transaction in it. On PGlite, using the database inside a transaction deadlocks. */
export type Db = PgDatabase<PgQueryResultHKT>;

export interface StoreLog {
  warn(fields: object, message: string): void;
  fatal(fields: object, message: string): void;
}

/** The advisory lock under which feed positions are drawn. */
export const writerLock = 0x6e746601;

export interface Driver {
  kind: 'embedded' | 'server';
  db: Db;
  /** Runs a transaction that no other hub's writer overlaps, so that feed positions follow commit order. */
  exclusively<Result>(run: (db: Db) => Promise<Result>): Promise<Result>;
  /** Throws `storage_full` while the disk is too full to take more. */
  assertRoom(): void;
  close(): Promise<void>;
}

/** The rows of a raw query. `int8` is a number on one driver and a string on the other: cast it to `float8`. */
export async function rowsOf<Row>(db: Db, query: SQL): Promise<Row[]> {
  const result = (await db.execute(query)) as Row[] | { rows: Row[] };
  return Array.isArray(result) ? result : result.rows;
}

/** For a query that takes longer to build than to run. It is built once for the database, and once in each transaction. */
export function builtOnce<Query>(build: (db: Db) => Query): (db: Db) => Query {
  const built = new WeakMap<Db, Query>();
  return (db) => built.get(db) ?? (built.set(db, build(db)).get(db) as Query);
}

/** A list of texts as one parameter, for `= any(…)`. */
export function textList(values: readonly string[]): SQL {
  return sql`array(select json_array_elements_text(${JSON.stringify(values)}::text::json))`;
}

export const nextChange: SQL<number> = sql`nextval('changes')`;

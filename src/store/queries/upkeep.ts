// What a PostgreSQL server does by itself, and PGlite does not.
import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../driver.ts';

/** How many bytes of WAL have been written since the database was made. */
export async function walPosition(db: Db): Promise<number> {
  const [row] = await rowsOf<{ bytes: number }>(db, sql`select (pg_current_wal_insert_lsn() - '0/0')::float8 as bytes`);
  return row?.bytes ?? 0;
}

export async function checkpoint(db: Db): Promise<void> {
  await db.execute(sql`checkpoint`);
}

export async function listTables(db: Db): Promise<string[]> {
  const rows = await rowsOf<{ name: string }>(
    db,
    sql`select tablename as name from pg_tables where schemaname = 'public'`,
  );
  return rows.map(({ name }) => name);
}

export async function vacuum(db: Db, table: string): Promise<void> {
  await db.execute(sql`vacuum (analyze) ${sql.identifier(table)}`);
}

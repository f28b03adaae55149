import { sql } from 'drizzle-orm';
import { type MigrationConfig, type MigrationMeta, readMigrationFiles } from 'drizzle-orm/migrator';
import { type Db, rowsOf } from './driver.ts';
import { withoutParameters } from './failures.ts';
import { packageFile } from './package-file.ts';

const config: MigrationConfig = { migrationsFolder: packageFile('migrations') };
const notPermitted = '42501';

export function knownMigrations(): MigrationMeta[] {
  return readMigrationFiles(config);
}

async function lastApplied(db: Db): Promise<number> {
  const [table] = await rowsOf<{ found: boolean }>(
    db,
    sql`select to_regclass('drizzle.__drizzle_migrations') is not null as found`,
  );
  if (!table?.found) return 0;
  const [last] = await rowsOf<{ at: number | null }>(
    db,
    sql`select max(created_at)::float8 as at from drizzle.__drizzle_migrations`,
  );
  return last?.at ?? 0;
}

/** Brings the schema up to date with the driver's migrator, and refuses one from a newer version untouched. */
export async function migrateSchema(
  db: Db,
  apply: (config: MigrationConfig, isUpgrade: boolean) => Promise<void>,
): Promise<void> {
  const lastKnown = knownMigrations().at(-1)?.folderMillis ?? 0;
  const applied = await lastApplied(db);
  if (applied > lastKnown) {
    throw new Error(
      'the database was written by a newer version of notify and is untouched: upgrade notify to open it',
    );
  }
  if (applied === lastKnown) return;
  await apply(config, applied > 0).catch((error: unknown) => {
    const cause = withoutParameters(error) as Error & { code?: string };
    if (cause === error) throw error;
    const advice = cause.code === notPermitted ? ". Make the hub's role its owner: ALTER DATABASE … OWNER TO …" : '';
    throw new Error(`cannot set up the database, which is untouched: ${cause.message}${advice}`);
  });
}

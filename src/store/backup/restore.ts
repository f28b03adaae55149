// Restores in one transaction: the schema is made anew as the backup knew it, filled, and migrated to today's.
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { sql } from 'drizzle-orm';
import type { MigrationMeta } from 'drizzle-orm/migrator';
import {
  BackupError,
  type BackupHeader,
  type BackupPart,
  type BackupProgress,
  newerBackup,
  readBackup,
} from '../../contract/backup.ts';
import { KB, MB } from '../../contract/limits.ts';
import { type Db, rowsOf } from '../driver.ts';
import { knownMigrations } from '../migrate.ts';
import { insertChunk } from '../queries/files.ts';
import { checkpoint, listTables, vacuum } from '../queries/upkeep.ts';
import type { Store } from '../store.ts';
import { layoutAfter, quoted } from './layout.ts';

type Report = (progress: BackupProgress) => void;

const checkpointBytes = 32 * MB;
/** Phones and sidecars may hold feed positions from after the backup. New changes must come after those. */
const feedLeap = 1_000_000;

function textOf(path: string): AsyncIterable<string> {
  // The reader hears of a failure through the stream that it reads.
  return pipeline(createReadStream(path), createGunzip({ chunkSize: 256 * KB }), () => {}).setEncoding('utf8');
}

/** After this, every name in the header is one of ours, and safe in a statement. */
function assertKnown(header: BackupHeader): void {
  if (header.migrations > knownMigrations().length) throw newerBackup(header);
  const layout = header.migrations ? layoutAfter(header.migrations) : undefined;
  const isKnown = ([table, { columns }]: [string, { columns: string[] }]): boolean =>
    columns.every((column) => layout?.tables.find(({ name }) => name === table)?.columns.includes(column));
  const sequencesKnown = Object.keys(header.sequences).every((name) => layout?.sequences.includes(name));
  const tables = Object.entries(header.tables);
  if (layout && sequencesKnown && tables.every((table) => table[1].columns.length && isKnown(table))) return;
  throw new BackupError(`holds tables or columns that this notify does not know; version ${header.version} wrote it`);
}

/** Reads the whole file and touches nothing else. */
export function checkBackup(path: string, progress?: Report): Promise<BackupHeader> {
  return readBackup(textOf(path), { header: assertKnown, progress });
}

/** A hub that was only started, and so made its keys and local tokens, still counts as empty. */
async function assertEmpty(db: Db): Promise<void> {
  const [found] = await rowsOf<Record<string, boolean>>(
    db,
    sql`select exists (select from events) as events, exists (select from devices) as "paired devices",
      exists (select from audit where actor <> 'notify serve' and action <> 'backup.write') as "tokens, workers or settings"`,
  );
  const held = Object.keys(found ?? {}).filter((what) => found?.[what]);
  if (held.length === 0) return;
  throw new Error(
    `this store already holds ${held.join(', ')}. Restore into an empty one: move the folder "database" out of NOTIFY_HOME, or name a new database in NOTIFY_DATABASE_URL`,
  );
}

async function runMigrations(db: Db, migrations: MigrationMeta[]): Promise<void> {
  for (const statement of migrations.flatMap((migration) => migration.sql)) await db.execute(sql.raw(statement));
}

/** Resolves to about how many bytes it wrote. */
async function insertPart(db: Db, header: BackupHeader, part: BackupPart): Promise<number> {
  if ('upload' in part) {
    await insertChunk(db, part.upload, part.start, Buffer.from(part.base64, 'base64'));
    return part.base64.length;
  }
  const [table, columns] = [[part.table], header.tables[part.table]?.columns ?? []].map((names) =>
    sql.raw(quoted(names)),
  );
  const json = JSON.stringify(part.rows);
  await db.execute(sql`insert into ${table} (${columns}) overriding system value
    select ${columns} from json_populate_recordset(null::${table}, ${json}::text::json)`);
  return json.length;
}

async function load(store: Store, db: Db, path: string, checked: BackupHeader, progress?: Report): Promise<void> {
  let unflushed = 0;
  await readBackup(textOf(path), {
    header(header) {
      if (JSON.stringify(header) !== JSON.stringify(checked)) throw new BackupError('changed while it was read');
    },
    async part(part) {
      store.assertRoom();
      unflushed += await insertPart(db, checked, part);
      if (store.kind !== 'embedded' || unflushed < checkpointBytes) return;
      unflushed = 0;
      await checkpoint(db);
    },
    progress,
  });
  for (const [name, value] of Object.entries(checked.sequences)) {
    await db.execute(
      sql`select setval(${name}::text::regclass, ${name === 'changes' ? value + feedLeap : value}::bigint)`,
    );
  }
}

/** `header` is what `checkBackup` gave for this file. */
export async function restoreBackup(
  store: Store,
  path: string,
  header: BackupHeader,
  progress?: Report,
): Promise<void> {
  const migrations = knownMigrations();
  const { tables, sequences } = layoutAfter(migrations.length);
  const names = quoted(tables.map(({ name }) => name));
  await store.db.transaction(async (db) => {
    await db.execute(sql`set local idle_in_transaction_session_timeout = 0`);
    await db.execute(sql.raw(`lock table ${names}`));
    await assertEmpty(db);
    await db.execute(sql.raw(`drop table ${names}`));
    await db.execute(sql.raw(`drop sequence if exists ${quoted(sequences)}`));
    await runMigrations(db, migrations.slice(0, header.migrations));
    await load(store, db, path, header, progress);
    await runMigrations(db, migrations.slice(header.migrations));
  });
  if (store.kind === 'embedded') for (const table of await listTables(store.db)) await vacuum(store.db, table);
}

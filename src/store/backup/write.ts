// Writes a backup while the hub runs. The rows of all tables are fixed in one transaction, as cursors. On a server that
// transaction stays open and serves the files too. PGlite has one connection, so there the cursors are held past the
// commit, and the files, which never change, are read afterwards with deletion paused.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { constants, gzip, type ZlibOptions } from 'node:zlib';
import { sql } from 'drizzle-orm';
import { type BackupHeader, backupFormat } from '../../contract/backup.ts';
import { KB } from '../../contract/limits.ts';
import { version } from '../../contract/version.ts';
import { withDeletionPaused } from '../deletion-pause.ts';
import { type Db, rowsOf } from '../driver.ts';
import { knownMigrations } from '../migrate.ts';
import { readChunk } from '../queries/files.ts';
import type { Store } from '../store.ts';
import { layoutAfter, quoted, type Table } from './layout.ts';

/** Resolves once the bytes have been taken. */
type Sink = (bytes: Buffer) => Promise<void>;

interface Cursor {
  name: string;
  table: string;
  batchRows: number;
}

interface Snapshot {
  header: BackupHeader;
  cursors: Cursor[];
  files: { upload: string; size: number }[];
}

/** The search index is rebuilt by the hub, and chunks have lines of their own. */
const notAsRows = ['event_words', 'file_chunks'];
/** An upload that is still under way is no file yet. */
const conditions: Record<string, string> = { files: 'id is not null' };
/** Rows with more text than this go one to a line, so that no line is much larger than the largest row. */
const largeRowBytes = 16 * KB;
const batchRows = 200;

let cursorsOpened = 0;

async function openCursors(
  db: Db,
  { name, columns, textColumns }: Table,
  source: string,
  hold: string,
): Promise<Cursor[]> {
  const size = ['0', ...textColumns.map((column) => `coalesce(octet_length("${column}"), 0)`)].join(' + ');
  const cursors: Cursor[] = [];
  for (const large of [false, true]) {
    const cursor = { name: `backup_${++cursorsOpened}`, table: name, batchRows: large ? 1 : batchRows };
    await db.execute(
      sql.raw(`declare ${cursor.name} no scroll cursor ${hold} for select row_to_json(stored)::text as json
        from (select ${quoted(columns)} from ${source} and ${size} ${large ? '>' : '<='} ${largeRowBytes}) stored`),
    );
    cursors.push(cursor);
  }
  return cursors;
}

async function takeSnapshot(db: Db, hold: '' | 'with hold', now: number): Promise<Snapshot> {
  const numberOf = async (query: string): Promise<number> =>
    (await rowsOf<{ value: number }>(db, sql.raw(`select (${query})::float8 as value`)))[0]?.value ?? 0;
  await db.execute(sql`set transaction isolation level repeatable read`);
  await db.execute(sql`set local enable_seqscan = on`);
  await db.execute(sql`set local idle_in_transaction_session_timeout = 0`);
  const migrations = knownMigrations().length;
  const layout = layoutAfter(migrations);
  const tables: BackupHeader['tables'] = {};
  const cursors: Cursor[] = [];
  for (const table of layout.tables.filter(({ name }) => !notAsRows.includes(name))) {
    const source = `"${table.name}" where ${conditions[table.name] ?? 'true'}`;
    tables[table.name] = { columns: table.columns, rows: await numberOf(`select count(*) from ${source}`) };
    cursors.push(...(await openCursors(db, table, source, hold)));
  }
  const sequences: BackupHeader['sequences'] = {};
  for (const name of layout.sequences) sequences[name] = await numberOf(`select last_value from "${name}"`);
  const files: Snapshot['files'] = await rowsOf(db, sql`select upload, size from files where id is not null`);
  const fileBytes = files.reduce((sum, { size }) => sum + size, 0);
  const createdAt = new Date(now).toISOString();
  const header = { notifyBackup: backupFormat, version, migrations, createdAt, tables, sequences, fileBytes };
  return { header, cursors, files };
}

async function writeSnapshot(db: Db, { header, cursors, files }: Snapshot, sink: Sink): Promise<void> {
  // gzip members may be joined, so each line is one of its own, packed as suits it.
  const writeLine = async (line: string, options?: ZlibOptions): Promise<void> =>
    sink(await promisify(gzip)(`${line}\n`, { level: 3, chunkSize: 256 * KB, ...options }));

  await writeLine(JSON.stringify(header));
  for (const { name, table, batchRows: limit } of cursors) {
    for (let more = true; more; await nextTurn()) {
      const rows = await rowsOf<{ json: string }>(db, sql.raw(`fetch ${limit} from ${name}`));
      if (rows.length) await writeLine(`{"table":"${table}","rows":[${rows.map(({ json }) => json).join()}]}`);
      more = rows.length === limit;
    }
  }
  for (const { upload, size } of files) {
    for (let start = 0; start < size; ) {
      const chunk = await readChunk(db, upload, start);
      if (chunk.length === 0) throw new Error(`the file ${upload} was deleted during the backup`);
      const line = JSON.stringify({ upload, start, base64: chunk.toString('base64') });
      // Most files are packed already, and this wins back what base64 adds without searching them for more.
      await writeLine(line, { strategy: constants.Z_HUFFMAN_ONLY });
      start += chunk.length;
    }
  }
  await writeLine('{"end":true}');
}

export function writeBackup(store: Store, sink: Sink, now: number): Promise<void> {
  const { db } = store;
  if (store.kind === 'server') {
    return db.transaction(async (tx) => writeSnapshot(tx, await takeSnapshot(tx, '', now), sink));
  }
  return withDeletionPaused(store, async () => {
    // Held cursors are copied to disk.
    store.assertRoom();
    const snapshot = await db.transaction((tx) => takeSnapshot(tx, 'with hold', now));
    try {
      await writeSnapshot(db, snapshot, sink);
    } finally {
      for (const { name } of snapshot.cursors) await db.execute(sql.raw(`close ${name}`));
    }
  });
}

// Saves a small hub as this build stores it, for test/system/stored-data.test.ts. Run it once for each new migration,
// after `npm run build`, and keep the earlier folders: they stand for the data of people who have not upgraded yet.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { openDurablePglite } from '../src/store/embedded/durable-pglite.ts';
import { knownMigrations } from '../src/store/migrate.ts';
import { setup } from '../test/support/embedded-template.ts';
import { notifyProgram, spawnHub } from '../test/support/hub-process.ts';
import { fillHistory } from '../test/support/sample-history.ts';

/** Most of a new database's bytes are the WAL of its creation, which nothing reads after a checkpoint. */
async function dropOldWal(database: string): Promise<void> {
  const client = await openDurablePglite(database, () => process.exit(1));
  await client.exec('select pg_switch_wal(); checkpoint');
  const { rows } = await client.query<{ name: string }>('select pg_walfile_name(pg_current_wal_insert_lsn()) as name');
  await client.close();
  const wal = join(database, 'pg_wal');
  for (const name of readdirSync(wal))
    if (/^[\dA-F]{24}$/.test(name) && name !== rows[0]?.name) rmSync(join(wal, name));
}

const folder = `test/fixtures/hub-${knownMigrations().length}`;
mkdirSync(folder, { recursive: true });
setup();
const hub = await spawnHub();
try {
  const phone = await fillHistory(hub);
  writeFileSync(
    join(folder, 'credentials.json'),
    `${JSON.stringify({ agent: hub.agent.headers, phone: phone.headers }, null, 2)}\n`,
  );
  execFileSync(process.execPath, [notifyProgram, 'backup', join(folder, 'hub.backup')], {
    env: { NOTIFY_HOME: hub.home },
  });
  await hub.kill('SIGTERM');
  await dropOldWal(join(hub.home, 'database'));
  // Postgres needs neither its template databases nor its cache of the catalog to open the hub's.
  const unneeded = ['database/base/1', 'database/base/4', 'pg_internal.init'].map((path) => `--exclude=${path}`);
  const archive = execFileSync('tar', ['-c', '-C', hub.home, ...unneeded, 'database'], { maxBuffer: 2 ** 28 });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(join(folder, 'database.tar.br'), brotliCompressSync(archive, { params }));
} finally {
  await hub.stop();
}
console.log(`Wrote ${folder}`);

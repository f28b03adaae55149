import { execFile } from 'node:child_process';
import { existsSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { drizzle } from 'drizzle-orm/pglite';
import { migrate } from 'drizzle-orm/pglite/migrator';
import { ApiError } from '../../contract/errors.ts';
import { formatBytes, MB } from '../../contract/limits.ts';
import type { Driver, StoreLog } from '../driver.ts';
import { migrateSchema } from '../migrate.ts';
import { packageFile } from '../package-file.ts';
import { keepCopy } from './keep-copy.ts';
import { lockHome } from './lock.ts';
import { type DatabaseThread, startDatabaseThread } from './thread-client.ts';

/** A WAL write to a full disk is a panic. This much is kept for answers, checkpoints and retention. */
const freeFloorBytes = 128 * MB;
const freeCheckMs = 250;

function watchRoom(folder: string): () => void {
  let checkedAt = 0;
  let freeBytes = 0;
  return () => {
    if (Date.now() - checkedAt > freeCheckMs) {
      const { bavail, bsize } = statfsSync(folder);
      freeBytes = bavail * bsize;
      checkedAt = Date.now();
    }
    if (freeBytes >= freeFloorBytes) return;
    const floor = formatBytes(freeFloorBytes);
    throw new ApiError(
      'storage_full',
      `the hub's disk is full (under ${floor} free) and nothing was stored; free some space`,
    );
  };
}

async function openFolder(folder: string, log: StoreLog): Promise<DatabaseThread> {
  if (!existsSync(folder)) {
    await promisify(execFile)(process.execPath, [packageFile('dist/hub/create-database.js'), folder]);
  }
  // Without this file PGlite would make a new database over whatever is there.
  if (!existsSync(join(folder, 'PG_VERSION'))) {
    throw new Error(
      `${folder} is not a whole database and is untouched: restore a backup, or move it away to start anew`,
    );
  }
  return startDatabaseThread(folder, (err) => {
    log.fatal(
      { folder, err },
      'the database stopped, most likely on a full or failing disk; fix that and start the hub again',
    );
    process.exit(1);
  });
}

export async function openEmbedded(home: string, log: StoreLog): Promise<Driver> {
  const unlock = await lockHome(home);
  const folder = join(home, 'database');
  let thread: DatabaseThread | undefined;
  const close = async (): Promise<void> => {
    await thread?.close();
    unlock();
  };
  try {
    thread = await openFolder(folder, log);
    const db = drizzle({ client: thread.client });
    await migrateSchema(db, async (config, isUpgrade) => {
      if (isUpgrade) log.warn({ copy: await keepCopy(db, folder) }, 'upgrading the database, after keeping a copy');
      await migrate(db, config);
    });
    // There is one connection, so every transaction is exclusive.
    return { kind: 'embedded', db, exclusively: (run) => db.transaction(run), assertRoom: watchRoom(folder), close };
  } catch (error) {
    await close();
    throw error;
  }
}

import { mkdirSync } from 'node:fs';
import { readConfig } from '../config.ts';
import { BackupError, type BackupHeader, type BackupProgress } from '../contract/backup.ts';
import { createLog } from '../log.ts';
import { checkBackup, restoreBackup } from '../store/backup/restore.ts';
import { withoutParameters } from '../store/failures.ts';
import { unmarkServer } from '../store/server-mark.ts';
import { openStore } from '../store/store.ts';

interface Restoring {
  home: string;
  file: string;
  /** Only reads the file through. */
  checkOnly?: boolean;
  report(stage: string, progress: BackupProgress): void;
}

async function run({ home, file, checkOnly, report }: Restoring): Promise<BackupHeader> {
  const config = readConfig(home, process.env);
  const header = await checkBackup(file, (progress) => report('Checking', progress));
  if (checkOnly) return header;
  // The embedded store has a lock for this.
  if (config.databaseUrl) await (await import('../store/server.ts')).assertNoHub(config.databaseUrl);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const store = await openStore(config, createLog('error'));
  try {
    await restoreBackup(store, file, header, (progress) => report('Restoring', progress));
    // A restore into a server may be a mere trial, beside an embedded hub that must go on starting.
    if (!config.databaseUrl) unmarkServer(home);
    return header;
  } finally {
    await store.close();
  }
}

export async function restore(restoring: Restoring): Promise<BackupHeader> {
  // PGlite creates its files with mode 0666.
  process.umask(0o077);
  try {
    return await run(restoring);
  } catch (error) {
    const { message } = withoutParameters(error) as Error;
    throw new Error(`Nothing was restored: ${error instanceof BackupError ? `${restoring.file} ` : ''}${message}`);
  }
}

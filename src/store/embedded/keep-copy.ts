import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Db } from '../driver.ts';
import { checkpoint } from '../queries/upkeep.ts';
import { syncPath, syncTree } from './sync-path.ts';

/** Copies an open database that nothing is using, in place of the copy from the upgrade before. Returns its path. */
export async function keepCopy(db: Db, folder: string): Promise<string> {
  const copy = `${folder}.before-upgrade`;
  const draft = `${copy}.new`;
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
  await checkpoint(db);
  try {
    remove(draft);
    mkdirSync(draft, { mode: 0o700 });
    cpSync(folder, draft, { recursive: true });
    syncTree(draft);
  } catch (error) {
    remove(draft);
    throw new Error(
      `the database is untouched, since it could not be copied before its upgrade (${(error as Error).message}); free as much space as ${folder} takes`,
    );
  }
  remove(copy);
  renameSync(draft, copy);
  syncPath(dirname(folder));
  return copy;
}

import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { syncPath, syncTree } from './sync-path.ts';

/** Makes an empty database that is either wholly on disk or not there at all. */
export async function createDatabase(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  await (await PGlite.create(draft)).close();
  syncTree(draft);
  renameSync(draft, folder);
  syncPath(dirname(folder));
}

import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Copies the build into a folder, with one more migration, as a later release would have. Returns its program. */
export function buildNextRelease(folder: string) {
  for (const part of ['dist', 'migrations', 'package.json']) cpSync(part, join(folder, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const inMigrations = (name) => join(folder, 'migrations', name);
  const snapshot = (at) => inMigrations(`meta/${String(at).padStart(4, '0')}_snapshot.json`);
  const journal = JSON.parse(readFileSync(inMigrations('meta/_journal.json'), 'utf8'));
  const last = journal.entries.at(-1);
  journal.entries.push({ ...last, idx: last.idx + 1, when: last.when + 1, tag: 'next' });
  writeFileSync(inMigrations('meta/_journal.json'), JSON.stringify(journal));
  writeFileSync(inMigrations('next.sql'), "update events set title = 'Migrated';");
  cpSync(snapshot(last.idx), snapshot(last.idx + 1));
  return join(folder, 'dist/bin/notify.cjs');
}

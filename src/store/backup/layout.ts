// The tables as they were after any number of migrations, from the snapshots that drizzle-kit keeps beside them. A new
// table or column is therefore in backups without a word here, and a stranger's table in the same database is not.
import { readFileSync } from 'node:fs';
import { packageFile } from '../package-file.ts';

interface Snapshot {
  tables: Record<string, SnapshotTable>;
  sequences: Record<string, { name: string }>;
}

interface SnapshotTable {
  name: string;
  columns: Record<string, { name: string; type: string; generated?: object; identity?: { name: string } }>;
  foreignKeys: Record<string, { tableTo: string }>;
}

export interface Table {
  name: string;
  /** Without those that Postgres generates. */
  columns: string[];
  textColumns: string[];
}

export interface Layout {
  /** Each comes after those that it refers to. */
  tables: Table[];
  sequences: string[];
}

export function layoutAfter(migrations: number): Layout {
  const file = packageFile(`migrations/meta/${String(migrations - 1).padStart(4, '0')}_snapshot.json`);
  const snapshot: Snapshot = JSON.parse(readFileSync(file, 'utf8'));
  const layout: Layout = { tables: [], sequences: Object.values(snapshot.sequences).map(({ name }) => name) };
  const waiting = new Map(Object.values(snapshot.tables).map((table) => [table.name, table]));

  function place(name: string): void {
    const table = waiting.get(name);
    if (!table) return;
    waiting.delete(name);
    for (const { tableTo } of Object.values(table.foreignKeys)) place(tableTo);
    const stored = Object.values(table.columns).filter(({ generated }) => !generated);
    layout.sequences.push(...stored.flatMap(({ identity }) => identity?.name ?? []));
    layout.tables.push({
      name,
      columns: stored.map((column) => column.name),
      textColumns: stored.filter(({ type }) => type === 'text').map((column) => column.name),
    });
  }

  for (const name of waiting.keys()) place(name);
  return layout;
}

/** For names that come from a layout. */
export function quoted(names: string[]): string {
  return names.map((name) => `"${name}"`).join();
}

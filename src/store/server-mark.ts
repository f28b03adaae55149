// A home notes that its data is on a PostgreSQL server. Started there without NOTIFY_DATABASE_URL, a hub would otherwise
// take events that no phone is paired to get, and replace the tokens with which local agents wait for their answers.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StorePlace } from './store.ts';

const markIn = (home: string): string => join(home, 'uses-postgresql');

export function markServer(home: string): void {
  writeFileSync(markIn(home), '');
}

export function unmarkServer(home: string): void {
  rmSync(markIn(home), { force: true });
}

export function assertMarkedStore({ home, databaseUrl }: StorePlace): void {
  if (databaseUrl || !existsSync(markIn(home))) return;
  throw new Error(
    `this hub's data is on a PostgreSQL server, and NOTIFY_DATABASE_URL is not set. Set it, or delete ${markIn(home)} to use the embedded database`,
  );
}

import { inject } from 'vitest';
import { createDatabase } from './postgres.ts';

/** The setting that puts a hub on a new database of the test run's PostgreSQL server. */
export async function onServer() {
  return { NOTIFY_DATABASE_URL: await createDatabase(inject('postgresUrl')) };
}

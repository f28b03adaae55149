import { startPostgres } from './postgres.ts';

/** One server for a whole test project. Each hub gets a database of its own in it. */
export async function setup(project) {
  const server = await startPostgres();
  project.provide('postgresUrl', server.url);
  return server.stop;
}

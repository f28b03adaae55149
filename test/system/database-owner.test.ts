import postgres from 'postgres';
import { expect, inject, onTestFinished, test } from 'vitest';
import { spawnHub } from '../support/hub-process.ts';
import { createDatabase } from '../support/postgres.ts';

test("a database that is not the hub's role's own is refused with the cause and the cure", async () => {
  const url = new URL(await createDatabase(inject('postgresUrl')));
  const client = postgres(url.href, { max: 1 });
  onTestFinished(() => client.end());
  url.username = `guest_${url.pathname.slice(1)}`;
  await client`create role ${client(url.username)} login`;
  await expect(spawnHub({ env: { NOTIFY_DATABASE_URL: url.href } })).rejects.toThrow(
    /cannot set up the database, which is untouched: permission denied .*OWNER TO/,
  );
});

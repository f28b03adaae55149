import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import postgres from 'postgres';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { ok } from '../support/api.ts';
import { spawnHub } from '../support/hub-process.ts';
import { createDatabase } from '../support/postgres.ts';
import { freePort } from '../support/programs.ts';

/** The network between one hub and its database. A connection that it has silenced stays silent, as after a failover. */
async function startLink(target: URL) {
  const port = await freePort();
  const sockets = new Set<Socket>();
  let silent = false;
  const server = createServer((near) => {
    const far = connect(Number(target.port), target.hostname);
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    if (!silent) near.pipe(far).pipe(near);
  });
  const mend = async () => {
    silent = false;
    if (!server.listening) await once(server.listen(port, '127.0.0.1'), 'listening');
  };
  await mend();
  return {
    url: `postgres://${target.username}@127.0.0.1:${port}${target.pathname}`,
    mend,
    silence() {
      silent = true;
      for (const socket of sockets) socket.unpipe().pause();
    },
    cut() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

let databaseUrl: string;
let link: Awaited<ReturnType<typeof startLink>>;
let hub: Awaited<ReturnType<typeof spawnHub>>;
let other: typeof hub;

beforeAll(async () => {
  databaseUrl = await createDatabase(inject('postgresUrl'));
  link = await startLink(new URL(databaseUrl));
  [hub, other] = await Promise.all(
    [link.url, databaseUrl].map((url) => spawnHub({ env: { NOTIFY_DATABASE_URL: url } })),
  );
});
afterAll(async () => {
  await Promise.all([hub?.stop(), other?.stop()]);
  link?.cut();
});

const publish = (message) => hub.agent.post('/api/events', { kind: 'send', message });
const health = async () => (await hub.anyone.get('/healthz')).status;

test.each(['cut', 'silence'])('after a %s the hub answers 503, stores nothing, and recovers alone', async (fault) => {
  const phone = await other.pair(fault);
  const [during, after] = [await hub.ask(), await hub.ask()];
  const wait = ({ id }) => hub.agent.get(`/api/events/${id}/wait?timeout=50`);
  const parked = wait(during);
  await expect.poll(async () => (await ok(phone.get(`/api/events/${during.id}`))).receipt.waiting).toBe(true);

  link[fault]();
  const refused = await publish('Refused');
  expect([refused.status, refused.headers.get('retry-after'), await health()]).toEqual([503, '1', 503]);
  expect((await hub.agent.post('/alerts', 'Refused')).body.http).toBe(503);
  await expect.poll(hub.log).toContain('the database is away');
  await ok(phone.post(`/api/events/${during.id}/answer`, { choice: 0 }));

  await link.mend();
  await expect.poll(health).toBe(200);
  expect((await ok(parked)).state).toBe('answered');
  const parkedAgain = wait(after);
  await ok(phone.post(`/api/events/${after.id}/answer`, { choice: 0 }));
  expect((await ok(parkedAgain)).state).toBe('answered');
  expect((await ok(hub.reader.get('/api/events?q=refused'))).items).toEqual([]);
});

test("a server's full disk is a clear refusal", async () => {
  const admin = postgres(databaseUrl, { max: 1 });
  await admin.unsafe(`create function full_disk() returns trigger language plpgsql as
    $$ begin raise disk_full using message = 'could not extend file: No space left on device'; end $$;
    create trigger full_disk before insert on events execute function full_disk()`);
  expect(await publish('Refused')).toMatchObject({ status: 507, body: { error: { code: 'storage_full' } } });
  await admin`drop trigger full_disk on events`;
  await admin.end();
  expect((await publish('Stored')).status).toBe(201);
});

test('a hub that cannot reach its database at the start says where it looked, without the password', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const starting = spawnHub({ home: other.home, env: { NOTIFY_DATABASE_URL: `postgres://me:secret@${address}/hub` } });
  const { message } = await starting.catch((error) => error);
  expect(message).toContain(`cannot open the database "hub" at ${address}`);
  expect(message).not.toContain('secret');
});

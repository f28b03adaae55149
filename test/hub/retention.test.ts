import { randomBytes } from 'node:crypto';
import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { applyRetention } from '../../src/actions/apply-retention.ts';
import { publish } from '../../src/actions/publish.ts';
import { mintId } from '../../src/contract/ids.ts';
import { withDeletionPaused } from '../../src/store/deletion-pause.ts';
import { rowsOf } from '../../src/store/driver.ts';
import { ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;

const path = '/api/settings/retention';
const query = (text) => rowsOf<Record<string, string>>(hub.parts().store.db, sql.raw(text));
const retain = (inDays = 0) => applyRetention(hub.parts().store, Date.now() + inDays * 86_400_000);
const left = async () => (await query('select message from events order by seq')).map(({ message }) => message);
const filesLeft = async () => (await query('select name from files order by name')).map(({ name }) => name);
const markRead = (...events) =>
  ok(phone.post('/api/inbox/seen', { level: 'engaged', ids: events.map(({ id }) => id) }));
const sendMany = (count, fields = {}) =>
  Promise.all(
    Array.from({ length: count }, (_, at) =>
      publish(hub.parts().store, 'tok_many', { kind: 'send', message: `${at}`, ...fields }, { now: Date.now() }),
    ),
  );

async function upload(kilobytes, name = 'a.bin', client = hub.agent) {
  return (await ok(client.call('PUT', `/api/files/${mintId('file')}?name=${name}`, randomBytes(kilobytes * 1024)))).id;
}

async function sendFile(message, kilobytes) {
  const file = await upload(kilobytes);
  return { ...(await hub.send({ message, attachment: { name: 'a.bin', file } })), file };
}

async function answered(message) {
  const ask = await hub.ask({ message });
  await ok(phone.post(`/api/events/${ask.id}/answer`, { choice: 0 }));
  return ask;
}

beforeAll(async () => {
  hub = await startTestHub();
  phone = await hub.pair();
});
beforeEach(async () => {
  await ok(phone.patch(path, { readDays: null, maxEvents: null, maxMegabytes: null }));
  await query('delete from events');
  await query('delete from files');
});
afterAll(() => hub.stop());

test('has its defaults, and refuses a limit that makes no sense', async () => {
  expect(await ok(phone.get(path))).toEqual({ readDays: 90, maxEvents: 100_000, maxMegabytes: 2048 });
  expect((await phone.patch(path, { maxEvents: 0 })).body.error.message).toContain('maxEvents: must be a whole number');
});

test('ages out read history alone, with its receipts and idle sessions', async () => {
  const read = await hub.send({ message: 'read', session: { id: 'idle' } });
  await query(`insert into deliveries (event_id, destination_id, channel, name, status, status_at)
    values ('${read.id}', 'gone', 'webpush', 'Phone', 'shown', 0)`);
  await markRead(read);
  await hub.send({ message: 'unread', session: { id: 'busy' } });
  await hub.ask({ message: 'pending', timeoutSeconds: 300 * 86_400 });
  await retain(89);
  expect(await left()).toEqual(['read', 'unread', 'pending']);
  await retain(91);
  expect(await left()).toEqual(['unread', 'pending']);
  expect(await query('select from deliveries')).toHaveLength(0);
  expect([...(await query('select id from sessions'))]).toEqual([{ id: 'busy' }]);
});

test('keeps an uncollected answer for 30 days', async () => {
  await ok(phone.patch(path, { readDays: 1 }));
  await answered('uncollected');
  await ok(hub.agent.post(`/api/events/${(await answered('collected')).id}/collected`));
  await retain(29);
  expect(await left()).toEqual(['uncollected']);
  await retain(31);
  expect(await left()).toEqual([]);
});

test('past the count gives up read history, then unread, then alerts, and never a decision', async () => {
  await hub.ask({ message: 'pending' });
  await answered('uncollected');
  await hub.send({ message: 'alert', level: 'critical' });
  await sendMany(6);
  await markRead(await hub.send({ message: 'older read' }), await hub.send({ message: 'newer read' }));
  await ok(phone.patch(path, { maxEvents: 10 }));
  await expect.poll(left).toEqual(['pending', 'uncollected', 'alert', ...'012345', 'newer read']);
  await sendMany(3, { message: 'new' });
  await retain();
  expect(await left()).toEqual(['pending', 'uncollected', 'alert', ...'2345', 'new', 'new', 'new']);
  await sendMany(10, { kind: 'ask', message: 'more', options: ['Yes', 'No'] });
  await retain();
  expect(await left()).toEqual(['pending', 'uncollected', ...Array(10).fill('more')]);
});

test('past the bytes takes files with their events, but not during a backup', async () => {
  const [unread, read] = [await sendFile('unread', 600), await sendFile('read', 600)];
  await markRead(read);
  expect(await ok(phone.get('/api/storage'))).toMatchObject({ events: 2, oldestAt: unread.createdAt });
  expect((await ok(phone.get('/api/storage'))).bytes).toBeGreaterThan(1200 * 1024);
  await withDeletionPaused(hub.parts().store, async () => {
    await ok(phone.patch(path, { maxMegabytes: 1 }));
    await retain();
    expect(await left()).toEqual(['unread', 'read']);
  });
  await retain();
  expect(await left()).toEqual(['unread']);
  expect((await phone.get(`/api/files/${read.file}`)).status).toBe(404);
  expect(await query('select distinct upload from file_chunks')).toHaveLength(1);
});

test('takes an upload that never finished after an hour, and one that no event took up after a week', async () => {
  await sendFile('kept', 1);
  await upload(1, 'loose');
  await query(
    `insert into files (upload, owner, name, created_at) values ('upl_cut', 'tok_gone', 'cut off', ${Date.now()})`,
  );
  await retain(0.04);
  expect(await filesLeft()).toEqual(['a.bin', 'cut off', 'loose']);
  await retain(6.9);
  expect(await filesLeft()).toEqual(['a.bin', 'loose']);
  await withDeletionPaused(hub.parts().store, () => retain(7.1));
  expect(await filesLeft()).toEqual(['a.bin', 'loose']);
  await retain(7.1);
  expect(await filesLeft()).toEqual(['a.bin']);
  expect(await query('select distinct upload from file_chunks')).toHaveLength(1);
});

test("counts such uploads, and past the bytes gives up agents' oldest before a draft's or the history", async () => {
  await markRead(await sendFile('read', 400));
  await upload(250, 'draft', phone);
  for (const name of ['first', 'second', 'third']) await upload(250, name);
  expect((await ok(phone.get('/api/storage'))).bytes).toBeGreaterThan(1400 * 1024);
  await ok(phone.patch(path, { maxMegabytes: 1 }));
  await retain();
  expect(await filesLeft()).toHaveLength(5);
  await retain(0.01);
  expect(await filesLeft()).toEqual(['a.bin', 'draft', 'third']);
  expect((await ok(phone.get('/api/storage'))).bytes).toBeLessThan(1024 * 1024);
});

test("makes room for a draft's upload in a full history", async () => {
  await markRead(await sendFile('older', 500), await sendFile('newer', 500));
  await upload(40, 'draft', phone);
  await ok(phone.patch(path, { maxMegabytes: 1 }));
  await retain(1);
  expect([await left(), await filesLeft()]).toEqual([['newer'], ['a.bin', 'draft']]);
});

test("keeps a draft's upload when another joins it during the run", async () => {
  const { store } = hub.parts();
  await ok(phone.patch(path, { maxMegabytes: 1 }));
  await upload(30, 'draft', phone);
  await markRead(await sendFile('older', 500), await sendFile('newer', 500));
  let joining: Promise<string> | undefined;
  async function write(run) {
    joining ??= upload(10, 'late', phone);
    await joining;
    return store.writer.write(run);
  }
  await applyRetention({ ...store, writer: { write } } as never, Date.now() + 86_400_000);
  expect([await left(), await filesLeft()]).toEqual([['newer'], ['a.bin', 'draft', 'late']]);
});

test('run several times at once, as by replicas, deletes no more than once would', async () => {
  await sendMany(2600);
  await ok(phone.patch(path, { maxEvents: 2100 }));
  await Promise.all([retain(), retain(), retain()]);
  expect(await left()).toEqual(Array.from({ length: 2100 }, (_, at) => `${500 + at}`));
});

test('the freed space is used again', async () => {
  const sizes: number[] = [];
  for (let round = 0; round < 4; round++) {
    await sendFile('large', 1500);
    const [{ bytes }] = await query("select pg_total_relation_size('file_chunks')::float8 as bytes");
    sizes.push(Number(bytes));
    const vacuums = () =>
      query("select pg_stat_force_next_flush(), pg_stat_get_vacuum_count('file_chunks'::regclass) as count");
    const before = await vacuums();
    await ok(phone.patch(path, { maxMegabytes: 1, maxEvents: 100 + round }));
    await expect.poll(left).toEqual([]);
    // A server has autovacuum for this, which takes its time.
    if (hub.parts().store.kind === 'server') await query('vacuum file_chunks');
    await expect.poll(vacuums).not.toEqual(before);
  }
  expect(sizes.at(-1)).toBeLessThan(1.5 * sizes[0]);
});

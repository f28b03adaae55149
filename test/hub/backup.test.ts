import { randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { applyRetention } from '../../src/actions/apply-retention.ts';
import { writeBackup } from '../../src/store/backup/write.ts';
import { isDeletionPaused } from '../../src/store/deletion-pause.ts';
import { ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';
import { fillHistory, sampleFile } from '../support/sample-history.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;

beforeAll(async () => {
  hub = await startTestHub();
  phone = await fillHistory(hub);
});
afterAll(() => hub.stop());

test('a reader that leaves holds nothing back, and the next backup is recorded', async () => {
  const { store } = hub.parts();
  await expect(writeBackup(store, () => Promise.reject(new Error('left')), Date.now())).rejects.toThrow('left');
  expect(isDeletionPaused(store)).toBe(false);
  await ok(hub.admin.get('/api/backup'));
  expect((await ok(hub.admin.get('/api/audit'))).items[0].action).toBe('backup.write');
});

test('a download that is dropped midway lets deletion go on, and is not recorded', async () => {
  const { store } = hub.parts();
  const { id: lastEntry } = (await ok(hub.admin.get('/api/audit'))).items[0];
  await ok(hub.agent.call('PUT', '/api/files/fil_larger_than_buffers?name=a.bin', randomBytes(12 * 1024 * 1024)));
  onTestFinished(() => store.db.execute(sql`delete from files where event_id is null and size > 10000000`));
  const dropped = vi.spyOn(hub.parts().log, 'warn');
  const { body } = await fetch(`${hub.url}/api/backup`, { headers: hub.admin.headers });
  await body.cancel();
  await expect.poll(() => dropped.mock.lastCall?.[1]).toBe('a backup did not finish');
  expect(isDeletionPaused(store)).toBe(false);
  expect((await ok(hub.admin.get('/api/audit'))).items[0].id).toBe(lastEntry);
});

test('a backup is the hub as it was when it began, whatever is published, answered or aged out meanwhile', async () => {
  const { store } = hub.parts();
  const ask = await hub.ask();
  const lines = [];
  async function take(bytes) {
    if (lines.push(JSON.parse(gunzipSync(bytes).toString())) > 1) return;
    await hub.send({ id: 'ntf_toolate1' });
    await ok(phone.post(`/api/events/${ask.id}/answer`, { choice: 0 }));
    await applyRetention(store, Date.now() + 200 * 365 * 86_400_000);
  }
  await writeBackup(store, take, Date.now());

  const events = lines.filter(({ table }) => table === 'events').flatMap(({ rows }) => rows);
  const states = Object.fromEntries(events.map(({ id, state }) => [id, state]));
  expect(states).toMatchObject({ [ask.id]: 'pending', frm_answered: 'answered' });
  expect(states).not.toHaveProperty('ntf_toolate1');
  const chunks = lines.filter(({ upload }) => upload).map(({ base64 }) => Buffer.from(base64, 'base64'));
  expect(Buffer.concat(chunks).equals(Buffer.concat([sampleFile, sampleFile]))).toBe(true);
});

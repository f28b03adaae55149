import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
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

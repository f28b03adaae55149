// Real clients of ntfy. Its own, which Debian does not ship, runs beside the benchmark.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(() => hub.stop());

async function publishWith(program, ...args) {
  await promisify(execFile)(program, args, { env: { PATH: process.env.PATH, HOME: hub.home, LANG: 'C.UTF-8' } });
  return (await ok(hub.reader.get('/api/events?limit=1'))).items[0];
}

test('curl publishes a text and a file', async () => {
  const curl = (...args) => publishWith('curl', '--fail', '-u', `:${hub.token}`, ...args, `${hub.url}/cron`);
  expect(await curl('-H', 'Title: Café', '-H', 'Priority: urgent', '-d', 'Disk full')).toMatchObject({
    title: 'Café',
    message: 'Disk full',
    level: 'critical',
    project: 'cron',
  });
  expect((await curl('-T', 'LICENSE', '-H', 'Filename: terms.txt')).attachment.name).toBe('terms.txt');
});

test('apprise publishes a text and a file', async () => {
  const target = `ntfy://me:${hub.token}@${new URL(hub.url).host}/media?mode=private&priority=high&tags=tada`;
  expect(await publishWith('apprise', '-t', 'Café', '-b', 'Imported', target)).toMatchObject({
    title: '🎉 Café',
    message: 'Imported',
    level: 'warning',
    project: 'media',
  });
  expect(await publishWith('apprise', '-b', 'Terms', '--attach', 'LICENSE', target)).toMatchObject({
    message: 'Terms',
    attachment: { name: 'LICENSE' },
  });
});

import { once } from 'node:events';
import { connect } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { mintId } from '../../src/contract/ids.ts';
import { KB, MB } from '../../src/contract/limits.ts';
import { ok } from '../support/api.ts';
import { spawnHub } from '../support/hub-process.ts';
import { followStream } from '../support/stream.ts';

let hub: Awaited<ReturnType<typeof spawnHub>>;

beforeAll(async () => {
  hub = await spawnHub({ launcher: [process.execPath, '--max-old-space-size=512'], env: { NOTIFY_RATE_LIMIT: '0' } });
});
afterAll(() => hub.stop());

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const send = (fields) => ({ kind: 'send', message: 'x', ...fields });
const form = (fields) => ({ kind: 'form', title: 'Form', fields });
const html = (bytes) => ({ type: 'html', html: 'x'.repeat(bytes) });
const select = (key, options) => ({ key, label: key, type: 'select', options });

/** Opens a request by hand, and reads nothing of the reply until asked to. */
async function openRequest(line: string, headers: Record<string, string | number>) {
  const socket = connect(Number(new URL(hub.url).port), '127.0.0.1').pause();
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  socket.write(
    `${line} HTTP/1.1\r\nhost: hub\r\n${Object.entries(headers)
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join('')}\r\n`,
  );
  return socket;
}

test.each([
  ['a title', () => send({ title: 'x'.repeat(4 * MB) }), /250 characters/],
  ['a message', () => send({ message: 'x'.repeat(64 * KB + 1) }), /64 KB/],
  ['a label', () => send({ options: ['x'.repeat(81)] }), /80 characters/],
  ['fields', () => form(many(201, (at) => select(`k${at}`, ['a']))), /200/],
  ['options', () => form([select('k', many(1001, String))]), /1,?000/],
  ['an html block', () => form([html(512 * KB + 1), select('k', ['a'])]), /512 KB/],
  ['a spec', () => form([...many(9, () => html(500 * KB)), select('k', ['a'])]), /4 MB/],
  ['nesting', () => `${'{"a":'.repeat(500_000)}1${'}'.repeat(500_000)}`, /32 levels/],
  ['two million wrong labels', () => send({ options: many(2_000_000, () => 1) }), /options/],
  ['a million empty fields', () => form(many(1_500_000, () => ({}))), /fields/],
  [
    'two million wrong options',
    () =>
      form(
        many(200, (at) =>
          select(
            `k${at}`,
            many(8000, () => []),
          ),
        ),
      ),
    /fields/,
  ],
  ['unknown properties', () => send(Object.fromEntries(many(9000, (at) => [`p${at}`, 1]))), /^.{1,500}$/],
])('under a 512 MB heap, the refusal names the limit: %s', async (_name, body, message) => {
  const reply = await hub.agent.post('/api/events', body());
  expect([400, 413]).toContain(reply.status);
  expect(reply.body.error.message).toMatch(message);
  expect((await ok(hub.reader.get('/api/events'))).items).toEqual([]);
});

test.each([
  ['POST /api/events', /5 MB/],
  [`PUT /api/files/${mintId('file')}?name=big`, /20 MB/],
  ['POST /topic', /20 MB/],
])('%s refuses a gigabyte before any of it is sent', async (line, message) => {
  const socket = await openRequest(line, { ...hub.agent.headers, 'content-length': 1024 * MB });
  let reply = '';
  socket.resume().on('data', (chunk) => {
    reply += chunk;
  });
  await expect.poll(() => reply).toMatch(message);
  expect(reply).toMatch(/^HTTP\/1.1 413/);
});

test('readers that stall and uploads that trickle hold up nobody, and are not buffered for', async () => {
  const stalled = await Promise.all(many(20, () => openRequest('GET /api/stream', hub.reader.headers)));
  for (let count = 0; count < 20; count++) {
    const line = count % 2 ? 'POST /api/events' : `PUT /api/files/${mintId('file')}?name=slow`;
    (await openRequest(line, { ...hub.agent.headers, 'content-length': 4 * MB })).write('x'.repeat(300 * KB));
  }
  const healthy = await followStream(hub.url, hub.reader.headers);
  // Buffered for each stalled reader, these 36 MB would overflow the heap.
  for (let batch = 0; batch < 30; batch++)
    await Promise.all(many(20, () => hub.send({ message: 'x '.repeat(30 * KB) })));
  await expect.poll(() => healthy.events().length, { timeout: 60_000 }).toBe(600);
  expect(stalled.filter((socket) => socket.destroyed)).toEqual([]);
  expect((await hub.anyone.get('/healthz')).status).toBe(200);
});

import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readEvent } from '../../src/store/queries/read-events.ts';
import { ok } from '../support/api.ts';
import { seeded } from '../support/fuzz.ts';
import { startTestHub } from '../support/hub.ts';
import { sendNtfy } from '../support/ntfy-request.ts';
import { ntfyTable, outcomeOf } from '../support/ntfy-table.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;

beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(() => hub.stop());

const send = (path, headers = {}, body: string | Buffer = 'Done', method = 'POST') =>
  sendNtfy(hub.url, { method, path, body, headers: { ...hub.agent.headers, ...headers } });
const read = ({ id }) => ok(hub.agent.get(`/api/events/${id.length === 12 ? `ntf_${id}` : id}`));
const publish = async (...args: Parameters<typeof send>) => read(await ok(send(...args)));
const listed = async (topic) =>
  (await ok(hub.reader.get('/api/events'))).items
    .filter(({ project }) => project === topic)
    .map(({ message }) => message);

test.each(ntfyTable)('answers $name', async ({ request, outcome }) => {
  expect(await outcomeOf(hub.url, hub.token, request)).toEqual(outcome);
});

describe('the send that a message becomes', () => {
  test('has the topic as its project, and everything else that was given', async () => {
    const event = await publish('/backups', {
      tags: 'warning, nas, constructor',
      click: 'https://nas.example/',
      markdown: '1',
      actions: 'view, Logs, https://nas.example/log; copy, Code, 123',
    });
    expect(event).toMatchObject({
      kind: 'send',
      project: 'backups',
      title: '⚠️ backups',
      tags: ['nas', 'constructor'],
      url: 'https://nas.example/',
      markdown: true,
      links: [
        { label: 'Logs', url: 'https://nas.example/log' },
        { label: 'Code', copy: '123' },
      ],
    });
  });

  test('has the priority as its level', async () => {
    const events = await Promise.all(['1', '2', '3', '4', '5'].map((priority) => publish('/levels', { priority })));
    expect(events.map(({ level }) => level)).toEqual(['info', 'info', 'info', 'warning', 'critical']);
    expect(events.map(({ importance }) => importance)).toEqual(['min', 'low', undefined, 'high', 'max']);
  });

  test('keeps a file whole, and shows a picture', async () => {
    const bytes = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), Buffer.alloc(300_000, 'abc')]);
    const reply = await ok(send('/camera', {}, bytes));
    expect(Buffer.from(await (await fetch(reply.attachment.url)).arrayBuffer()).equals(bytes)).toBe(true);
    expect(await read(reply)).toMatchObject({ image: reply.attachment.url, attachment: { name: 'attachment.png' } });
  });

  test("reads a time of day in the owner's zone", async () => {
    await ok(hub.admin.patch('/api/settings/general', { timeZone: 'Asia/Kolkata' }));
    const { time } = await ok(send('/later', { at: 'tomorrow, 10am' }));
    expect(new Date(time * 1000).toISOString()).toContain('T04:30:00');
  });
});

describe('a sequence', () => {
  test('is replaced without a buzz, and withdrawn', async () => {
    await send('/jobs/7', {}, '10%');
    await send('/other-jobs/7', {}, 'Elsewhere');
    expect(await publish('/jobs/7', {}, '90%')).toMatchObject({ quiet: true });
    expect(await listed('jobs')).toEqual(['90%']);
    await ok(send('/jobs/7/clear', {}, '', 'PUT'));
    expect([await listed('jobs'), await listed('other-jobs')]).toEqual([[], ['Elsewhere']]);
    expect((await publish('/jobs/7', {}, 'Again')).quiet).toBeUndefined();
  });

  test("can go by its first message's id, for that token alone", async () => {
    const { id } = await ok(send('/by-id', {}, 'First'));
    await ok(send(`/by-id/${id}`, (await hub.createAgent('stranger')).headers, '', 'DELETE'));
    expect(await listed('by-id')).toEqual(['First']);
    await send(`/by-id/${id}`, {}, 'Second');
    expect(await listed('by-id')).toEqual(['Second']);
  });

  test('that is put off rings only the last time', async () => {
    const first = await publish('/watchdog/nas', { in: '5m' });
    const second = await publish('/watchdog/nas', { in: '5m' });
    const { db } = hub.parts().store;
    expect((await readEvent(db, first.id)).clearedBy).toBe('agent');
    expect(second.quiet).toBeUndefined();
  });
});

describe('refusals', () => {
  test.each([
    ['e-mail', { email: 'me@mail.example' }],
    ['phone calls', { call: 'yes' }],
    ['templates', { template: 'grafana' }],
    ['http actions', { actions: 'http, Go, https://ci.example/' }],
    ['broadcast actions', { actions: 'broadcast, Go' }],
  ])('name %s, and store nothing', async (what, headers) => {
    expect((await send('/refused', headers)).body.error).toContain(`does not do ${what}`);
    expect(await listed('refused')).toEqual([]);
  });

  test('meet a cookie, the admin token, a HEAD and a file past the limit', async () => {
    const phone = await hub.pair();
    expect((await phone.get('/refused/trigger')).body.code).toBe(40301);
    expect((await hub.admin.get('/refused/trigger')).body.code).toBe(40301);
    expect((await hub.agent.call('HEAD', '/refused/trigger')).status).toBe(404);
    const { body } = await send('/refused', { 'content-length': String(21 * 1024 * 1024) });
    expect(body).toMatchObject({ code: 41301, error: expect.stringContaining('20 MB') });
    expect(await listed('refused')).toEqual([]);
  });

  test("leave a mistyped path of the hub's API to that API", async () => {
    expect((await hub.agent.post('/api/event')).body.error.code).toBe('not_found');
  });
});

test('random headers, queries and bodies are stored or refused, and never fail', async () => {
  const pieces = [
    'view',
    'copy',
    'http',
    'label',
    'url=',
    'clear=1',
    'https://a.example/%ff%00',
    ',',
    ';',
    '"',
    "'",
    '\\',
    '[',
    '{}',
    ']',
    ' ',
    '=?UTF-16LE?B?ANg=?=',
    '=?x?Q?=00',
    '?=',
    '\\n',
    '1h',
    'tomorrow',
    '9',
    '__proto__',
    '"\\ud800"',
  ];
  const piece = fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'grapheme' }));
  const value = fc.array(piece, { maxLength: 9 }).map((parts) => parts.join(''));
  const names = fc.constantFrom(
    'm',
    't',
    'p',
    'tags',
    'click',
    'icon',
    'attach',
    'filename',
    'actions',
    'delay',
    'sid',
  );
  const some = (of) => fc.dictionary(names, of, { maxKeys: 2 });
  const request = fc.oneof(
    fc.record({
      path: fc.constant('/fuzz'),
      headers: some(value),
      body: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    }),
    fc.record({ path: some(value).map((query) => `/fuzz?${new URLSearchParams(query)}%e9`) }),
    fc.record({ path: fc.constant('/'), body: some(fc.jsonValue()).map((body) => ({ topic: 'fuzz', ...body })) }),
  );
  const property = fc.asyncProperty(request, async (sent) => {
    const { status, body } = await sendNtfy(hub.url, { ...sent, headers: { ...sent.headers, ...hub.agent.headers } });
    expect([200, 400]).toContain(status);
    expect(body.event ?? body.error).toBeTruthy();
  });
  await fc.assert(property, seeded());
});

import { hash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ApiError } from '../../src/contract/errors.ts';
import { mintId } from '../../src/contract/ids.ts';
import { formatTicket, parseTicket } from '../../src/contract/worker-ticket.ts';
import { Link } from '../../src/workers/link.ts';
import { ok } from '../support/api.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { startTestHub } from '../support/hub.ts';
import { freePort } from '../support/programs.ts';
import { startScriptedSidecar, startSidecarHere } from '../support/sidecar-here.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;
let count = 0;

beforeAll(async () => {
  hub = await startTestHub({ NOTIFY_RATE_LIMIT: '50' });
  phone = await hub.pair();
});
afterAll(() => hub.stop());

const eventOf = (id) => ok(phone.get(`/api/events/${id}`));
const listed = async (name) => (await ok(phone.get('/api/workers'))).items.find((worker) => worker.name === name);
const inSession = async (id) => (await ok(phone.get(`/api/events?limit=200&session=${id}`))).items.reverse();
const tryAdd = (ticket, name = 'candidate') => hub.admin.post('/api/workers', { name, ticket });

/** The name goes when the test ends. */
async function add(ticket: string) {
  const name = `worker-${++count}`;
  await ok(tryAdd(ticket, name));
  onTestFinished(async () => void (await hub.admin.delete(`/api/workers/${name}`)));
  return name;
}

async function started<Part extends { stop() }>(starting: Promise<Part>) {
  const part = await starting;
  onTestFinished(() => part.stop());
  return part;
}

async function connected() {
  const sidecar = await started(startSidecarHere());
  const name = await add(sidecar.ticket);
  await expect.poll(async () => (await sidecar.status()).hubConnected).toBe(true);
  return { ...sidecar, name };
}

const drained = (sidecar) => expect.poll(async () => (await sidecar.status()).queued).toBe(0);

function skipAhead(ms: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

describe('with the hub connected', () => {
  test("an agent gets the hub's own replies", async () => {
    const { agent, send, ask } = await connected();
    const fields = [{ key: 'name', type: 'text', label: 'Name' }];
    const form = await agent.post('/api/events', { kind: 'form', title: 'Who', fields });
    expect(form).toMatchObject({ status: 201, body: { ...(await eventOf(form.body.id)), verdict: expect.anything() } });

    const first = await send({ dedupe: 'disk' });
    expect(await agent.post('/api/events', { kind: 'send', message: 'Again', dedupe: 'disk' })).toMatchObject({
      status: 200,
      body: { id: first.id },
    });
    const repeat = { id: first.id, kind: 'send', message: 'Done', dedupe: 'disk' };
    expect((await agent.post('/api/events', repeat)).status).toBe(200);
    expect((await agent.post('/api/events', { ...repeat, message: 'Other' })).status).toBe(409);
    expect((await agent.post('/api/events', { kind: 'ask', message: 'Alone?' })).body.error.path).toBe('options');

    const { id } = await ask();
    await ok(phone.post(`/api/events/${id}/answer`, { choice: 1 }));
    expect(await agent.post(`/api/events/${id}/cancel`)).toMatchObject({
      status: 409,
      body: { event: { answer: { label: 'No' } } },
    });
    expect((await agent.post('/api/sessions/nobody/ack')).status).toBe(404);
  });

  test('a wait shows on the phone, gets its answer again and again, and collects nothing by itself', async () => {
    const { agent, ask, name } = await connected();
    const { id } = await ask({ session: { id: 'waiting' } });
    const waiting = agent.get(`/api/events/${id}/wait`);
    await expect.poll(async () => (await eventOf(id)).receipt.waiting).toBe(true);
    expect((await ok(phone.get('/api/sessions/waiting'))).worker).toEqual({ name, online: true });
    await ok(phone.post(`/api/events/${id}/answer`, { choice: 0 }));
    expect((await ok(waiting)).answer.label).toBe('Yes');
    expect((await ok(agent.get(`/api/events/${id}/wait`))).answer.label).toBe('Yes');
    expect((await eventOf(id)).receipt.collectedAt).toBeUndefined();
    await ok(agent.post(`/api/events/${id}/collected`));
    expect((await eventOf(id)).receipt.collectedAt).toBeDefined();
  });

  test('an event of which the sidecar has no copy is fetched, if it is its own', async () => {
    const sidecar = await connected();
    const { id } = await sidecar.ask({ detail: { format: 'shell', text: 'rm -r build' } });
    await sidecar.restart(async () => rmSync(join(sidecar.home, 'outbox'), { recursive: true }));
    await expect.poll(async () => (await sidecar.status()).hubConnected).toBe(true);
    expect((await ok(sidecar.agent.get(`/api/events/${id}`))).detail.text).toBe('rm -r build');
    expect((await sidecar.agent.get(`/api/events/${(await hub.ask()).id}`)).status).toBe(404);
    expect((await sidecar.agent.get('/api/files/fil_nobodyhasit')).status).toBe(404);
  });

  test('a failure of the hub is tried again, and loses nothing', async () => {
    const sidecar = await connected();
    const { store, log } = hub.parts();
    const silenced = vi.spyOn(log, 'error').mockImplementation(() => {});
    const full = vi.spyOn(store, 'assertRoom').mockImplementation(() => {
      throw new ApiError('storage_full', 'the disk is full');
    });
    const { id, receipt } = await sidecar.send();
    expect(receipt.queued).toBe(true);
    await expect.poll(async () => (await listed(sidecar.name)).problem).toContain('the disk is full');
    full.mockRestore();
    await drained(sidecar);
    silenced.mockRestore();
    expect((await eventOf(id)).message).toBe('Done');
    expect((await listed(sidecar.name)).setAside).toEqual([]);
  });

  test('an item that the hub fails to store is not overtaken', async () => {
    const sidecar = await started(startSidecarHere());
    const messages = ['One', 'Two', 'Three'];
    for (const message of messages) await sidecar.send({ message, session: { id: 'unlucky' } });
    const { store, log } = hub.parts();
    const silenced = vi.spyOn(log, 'error').mockImplementation(() => {});
    const full = vi.spyOn(store, 'assertRoom').mockImplementationOnce(() => {
      throw new ApiError('storage_full', 'the disk is full');
    });
    await add(sidecar.ticket);
    await drained(sidecar);
    for (const spy of [full, silenced]) spy.mockRestore();
    expect((await inSession('unlucky')).map(({ message }) => message)).toEqual(messages);
  });

  test('an answer passes a file that is slow to arrive', async () => {
    const sidecar = await started(startScriptedSidecar());
    await add(sidecar.ticket);
    const id = mintId('ask');
    const file = { name: 'slow.txt', size: 4, sha256: hash('sha256', 'slow') };
    await sidecar.hand([
      { seq: 1, route: 'publish', id, body: { id, kind: 'ask', message: 'Go?', options: ['Yes', 'No'] } },
      { seq: 2, route: 'file', id: mintId('file'), body: file },
    ]);
    await expect.poll(() => sidecar.fileRequests.length).toBe(1);
    await ok(phone.post(`/api/events/${id}/answer`, { choice: 0 }));
    await expect.poll(() => sidecar.deliveries.at(-1).changed).toMatchObject([{ id, state: 'answered' }]);
    sidecar.fileRequests[0].end('slow');
    await expect.poll(() => sidecar.deliveries.at(-1).results).toMatchObject([{ seq: 2, status: 201 }]);
  });
});

describe('with the hub away', () => {
  test('a backlog keeps its order, past the rate limit, and an invalid item blocks nothing', async () => {
    const sidecar = await started(startSidecarHere());
    const session = { id: 'backlog' };
    const broken = await sidecar.ask({ image: 'fil_neveruploaded', session });
    const waiting = sidecar.agent.get(`/api/events/${broken.id}/wait`);
    const messages = Array.from({ length: 60 }, (_, at) => `Step ${at}`);
    for (const message of messages) await sidecar.send({ message, session });
    await sidecar.send({ message: 'Withdrawn', session });
    expect((await sidecar.agent.post('/api/sessions/backlog/clear')).status).toBe(202);
    expect((await sidecar.send({ message: 'Last', session, final: true })).receipt).toMatchObject({
      queued: true,
      hubAway: true,
    });

    const name = await add(sidecar.ticket);
    await drained(sidecar);
    expect((await inSession('backlog')).map(({ message }) => message)).toEqual([...messages, 'Last']);
    expect((await ok(phone.get('/api/sessions/backlog'))).state).toBe('finished');
    expect((await waiting).body.error.message).toMatch(/the hub refused ask_.*fil_neveruploaded/);
    expect((await listed(name)).setAside).toMatchObject([{ what: `publish ${broken.id}` }]);
    const folder = join(sidecar.home, 'outbox', 'set-aside');
    expect(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8')).toContain('Go?');
    expect((await ok(phone.delete(`/api/workers/${name}/set-aside`))).setAside).toEqual([]);
  });

  test("reports and sends take effect in their order, and a report on another's session fails alone", async () => {
    const sidecar = await started(startSidecarHere());
    await hub.send({ session: { id: 'not-its-own' } });
    const report = (id, state) => ok(sidecar.agent.post(`/api/sessions/${id}`, { at: Date.now(), state }));
    const turns = Array.from({ length: 12 }, (_, at) => `Turn ${at}`);
    for (const message of turns) {
      await report('turns', 'running');
      await sidecar.send({ message, session: { id: 'turns' } });
      await report('not-its-own', 'failed');
      await report('turns', 'finished');
    }

    await add(sidecar.ticket);
    await drained(sidecar);
    const stored = (await inSession('turns')).map(({ code, message }) => code ?? message);
    expect(stored).toEqual(turns.flatMap((message) => [message, 'session.finished']));
    expect(await ok(phone.get('/api/sessions/turns'))).toMatchObject({ state: 'finished', unseen: 13 });
    expect((await ok(phone.get('/api/sessions/not-its-own'))).state).toBe('running');
  });

  test('bad requests are refused as the hub would, and store nothing', async () => {
    const { agent, status } = await started(startSidecarHere());
    const requests = [
      ['POST', '/api/events', '{"kind":'],
      ['POST', '/api/events', '['.repeat(100)],
      ['POST', '/api/events', Buffer.from([0x22, 0xff, 0x22])],
      ['POST', '/api/events', { kind: 'send', message: 'a\0b' }],
      ['POST', '/api/events', { kind: 'send', message: 'x'.repeat(70_000) }],
      ['POST', '/api/sessions/build', { at: 'yesterday' }],
      ['POST', '/api/sessions/%00/ack', {}],
      ['POST', `/api/sessions/${'x'.repeat(300)}/clear`, {}],
      ['POST', '/api/events/ask_nobodyasked/cancel', {}],
      ['GET', '/api/events/ask_nobodyasked/wait?timeout=soon'],
      ['GET', '/api/events/%ff'],
      ['PUT', '/api/files/..%2Fjournal?name=a', 'x'],
      ['PUT', '/api/files/fil_hasnoname', 'x'],
      ['PUT', '/api/files/fil_muchtoobig?name=a', Buffer.alloc(20 * 1024 * 1024 + 1)],
    ] as [string, string, unknown?][];
    for (const request of requests) {
      const [here, there] = [await agent.call(...request), await hub.agent.call(...request)];
      expect([400, 404, 413], request[1]).toContain(here.status);
      if (!request[1].endsWith('%ff')) expect(here.body, request[1]).toEqual(there.body);
    }
    expect((await status()).queued).toBe(0);
  });

  test('the sidecar expires and cancels what it never handed over, and a deadline travels as time remaining', async () => {
    const sidecar = await started(startSidecarHere());
    const [short, dropped, long] = [
      await sidecar.ask({ timeoutSeconds: 0.05 }),
      await sidecar.ask(),
      await sidecar.ask({ timeoutSeconds: 600 }),
    ];
    expect((await ok(sidecar.agent.get(`/api/events/${short.id}/wait`))).state).toBe('expired');
    expect((await sidecar.agent.post(`/api/events/${short.id}/cancel`)).status).toBe(409);
    expect((await ok(sidecar.agent.post(`/api/events/${dropped.id}/cancel`, { reason: 'Moot' }))).state).toBe(
      'cancelled',
    );

    skipAhead(200_000);
    await add(sidecar.ticket);
    await drained(sidecar);
    expect((await phone.post(`/api/events/${short.id}/answer`, { choice: 0 })).body.event.state).toBe('expired');
    expect((await eventOf(dropped.id)).cancelled).toEqual({ by: 'agent', reason: 'Moot' });
    const { createdAt, expiresAt } = await eventOf(long.id);
    expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBeLessThanOrEqual(400_000);
    expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBeGreaterThan(340_000);
  });

  test('an answer given in time reaches a laptop that slept past the deadline, and beats its cancel', async () => {
    const sidecar = await started(startSidecarHere('0.5'));
    const proxy = await started(startFaultProxy(sidecar.ticket));
    await add(proxy.ticket);
    const { id } = await sidecar.ask({ timeoutSeconds: 60, session: { id: 'asleep' } });
    await drained(sidecar);
    proxy.stall();
    await ok(phone.post(`/api/events/${id}/answer`, { choice: 0 }));
    expect((await sidecar.send()).receipt).toMatchObject({ queued: true, hubAway: true });

    skipAhead(120_000);
    expect((await ok(sidecar.agent.get(`/api/events/${id}/wait?timeout=0.05`))).state).toBe('pending');
    expect(await sidecar.agent.post(`/api/events/${id}/cancel`)).toMatchObject({
      status: 202,
      body: { state: 'pending' },
    });
    expect((await eventOf(id)).receipt.collectedAt).toBeUndefined();
    proxy.flow();
    expect((await ok(sidecar.agent.get(`/api/events/${id}/wait`))).answer.label).toBe('Yes');

    await drained(sidecar);
    proxy.stall();
    const outstanding = async () => (await ok(sidecar.agent.get('/api/sessions/asleep/outstanding'))).items;
    expect(await outstanding()).toMatchObject([{ id }]);
    await ok(sidecar.agent.post(`/api/events/${id}/collected`));
    expect(await outstanding()).toEqual([]);
  });

  test('a worker that is offline for 5 minutes with a pending decision raises one warning', async () => {
    const [asking, idle] = [await connected(), await connected()];
    await asking.ask({ timeoutSeconds: 3600 });
    const warnings = async () =>
      (await ok(phone.get('/api/events'))).items.filter(({ code }) => code === 'worker.offline');
    const round = () => hub.parts().workers.follow('');
    await asking.restart(() =>
      idle.restart(async () => {
        for (const { name } of [asking, idle]) await expect.poll(async () => (await listed(name)).online).toBe(false);
        skipAhead(280_000);
        await round();
        expect(await warnings()).toEqual([]);
        vi.setSystemTime(Date.now() + 30_000);
        await round();
        await round();
        expect(await warnings()).toMatchObject([{ message: expect.stringContaining(asking.name), needsYou: true }]);
      }),
    );
    await expect.poll(warnings).toMatchObject([{ needsYou: false }]);
  });
});

describe('pairing', () => {
  test('a failure names its cause and saves nothing, and the secret goes only to the right certificate', async () => {
    const [sidecar, other] = [await started(startSidecarHere()), await started(startScriptedSidecar())];
    const problem = async (change) =>
      (await tryAdd(formatTicket({ ...parseTicket(sidecar.ticket), ...change }))).body.error.message;
    expect(await problem({ address: `127.0.0.1:${await freePort()}` })).toMatch(/nothing listens there.*loopback/);
    expect(await problem({ address: new URL(hub.url).host })).toContain('not a sidecar');
    expect(await problem({ secret: 'x'.repeat(32) })).toContain("does not accept the ticket's secret");
    expect(await problem({ address: other.address })).toContain("certificate is not the ticket's");
    expect(other.heard).toEqual([]);
    expect((await tryAdd('notify-worker:')).body.error).toMatchObject({ code: 'invalid', path: 'ticket' });
    expect(await listed('candidate')).toBeUndefined();
  });

  test('a sidecar whose version the hub cannot serve is named, and left alone', async () => {
    const sidecar = await started(startScriptedSidecar());
    const name = await add(sidecar.ticket);
    sidecar.hello.protocol++;
    await sidecar.say('a reply of the future');
    await expect.poll(() => listed(name)).toMatchObject({ online: false, compatible: false, version: '9.9.9' });
    expect((await listed(name)).problem).toContain('upgrade the hub');
    expect((await tryAdd(sidecar.ticket, name)).body.error.message).toContain('upgrade the hub');
  });

  test('a name that is added again changes its address, and keeps its queue and its events', async () => {
    const sidecar = await started(startSidecarHere());
    const proxy = await started(startFaultProxy(sidecar.ticket));
    const name = await add(proxy.ticket);
    const asked = await sidecar.ask();
    await drained(sidecar);
    proxy.stop();
    const queued = await sidecar.send();
    await ok(phone.post(`/api/events/${asked.id}/answer`, { choice: 1 }));
    expect((await tryAdd(sidecar.ticket)).body.error.message).toContain(`already the worker "${name}"`);
    expect(await tryAdd(sidecar.ticket, name)).toMatchObject({
      status: 200,
      body: { address: parseTicket(sidecar.ticket).address },
    });
    expect((await ok(sidecar.agent.get(`/api/events/${asked.id}/wait`))).answer.label).toBe('No');
    await drained(sidecar);
    expect((await eventOf(queued.id)).state).toBe('sent');
  });

  test('a removed worker is collected no more, and is itself again when it is added back', async () => {
    const sidecar = await connected();
    const asked = await sidecar.ask();
    await ok(phone.delete(`/api/workers/${sidecar.name}`));
    const { id, receipt } = await sidecar.send();
    expect(receipt.hubAway).toBe(true);
    expect((await phone.get(`/api/events/${id}`)).status).toBe(404);
    await ok(phone.post(`/api/events/${asked.id}/answer`, { choice: 0 }));
    await add(sidecar.ticket);
    expect((await ok(sidecar.agent.get(`/api/events/${asked.id}/wait`))).answer.label).toBe('Yes');
    expect((await ok(hub.admin.get('/api/audit'))).items.map(({ action }) => action)).toContain('worker.remove');
  });
});

describe('trust', () => {
  test("the local token can neither answer nor use the collector's routes", async () => {
    const { agent, ask, ticket, outboxToken } = await connected();
    const { id } = await ask();
    expect((await agent.post(`/api/events/${id}/answer`, { choice: 0 })).status).toBe(403);
    expect((await agent.post('/link/deliver')).status).toBe(403);
    expect(
      (await agent.get(`/api/events/${id}`, { authorization: `Bearer ${parseTicket(ticket).secret}` })).status,
    ).toBe(401);
    const link = new Link({ ...parseTicket(ticket), secret: outboxToken });
    onTestFinished(() => link.close());
    await expect(link.open(hub.url)).rejects.toMatchObject({ status: 401 });
    await expect(link.deliver({})).rejects.toMatchObject({ status: 401 });
  });

  test("a worker can touch no one else's events, sessions or files", async () => {
    const { id } = await hub.ask({ session: { id: 'local' } });
    await ok(hub.agent.call('PUT', '/api/files/fil_ofthehub?name=a.txt', 'private'));
    const sidecar = await started(startScriptedSidecar());
    await add(sidecar.ticket);
    const results = await sidecar.hand([
      { seq: 1, route: 'cancel', id },
      { seq: 2, route: 'answer', id, body: { choice: 0 } },
      { seq: 3, route: 'report', id: 'local', body: { at: Date.now(), state: 'failed' } },
      {
        seq: 4,
        route: 'publish',
        id,
        body: { id, kind: 'ask', message: 'Deploy?', options: ['Yes', 'No'] },
        withdrawn: {},
      },
      { seq: 5, route: 'publish', body: { kind: 'send', message: 'Look', image: 'fil_ofthehub' } },
    ]);
    expect(results.map(({ status }) => status)).toEqual([404, 400, 404, 409, 400]);
    await sidecar.say({ waits: [id], refresh: [id], wanted: [id, 'fil_ofthehub'] });
    await expect
      .poll(() => sidecar.deliveries.flatMap(({ unknown = [] }) => unknown).sort())
      .toEqual([id, id, 'fil_ofthehub']);
    await sidecar.hand([{ seq: 6, route: 'ack', id: 'local' }]);
    expect(JSON.stringify(sidecar.deliveries)).not.toContain('Deploy?');
    expect(await eventOf(id)).toMatchObject({ state: 'pending', receipt: { waiting: false } });
  });

  test('items that come twice change nothing the second time', async () => {
    const sidecar = await started(startScriptedSidecar());
    await add(sidecar.ticket);
    const session = { id: 'replayed' };
    const send = (message) => ({ route: 'publish', body: { id: mintId('send'), kind: 'send', message, session } });
    const report = (state) => ({ route: 'report', id: session.id, body: { at: 1000, state } });
    const items = [
      report('running'),
      send('Kept'),
      send('Withdrawn'),
      { route: 'clear', id: session.id },
      report('failed'),
      { route: 'ack', id: session.id },
      send('Unseen'),
    ].map((item, at) => ({ ...item, seq: at + 1 }));
    await sidecar.hand(items);
    const once = await inSession(session.id);
    expect(once.map(({ message }) => message)).toEqual(['Kept', 'Failed', 'Unseen']);
    expect((await sidecar.hand(items)).map(({ status }) => status)).toEqual(items.map(() => 200));
    expect(await inSession(session.id)).toEqual(once);
  });

  test('a silent worker and one that talks nonsense delay no other', async () => {
    const [silent, hostile, sound] = [
      await started(startSidecarHere()),
      await started(startScriptedSidecar()),
      await connected(),
    ];
    const proxy = await started(startFaultProxy(silent.ticket));
    await add(proxy.ticket);
    await silent.ask();
    proxy.stall();
    const name = await add(hostile.ticket);
    for (const nonsense of ['{"items":"\\u0000"}', '['.repeat(10_000), 'x'.repeat(20 * 1024 * 1024)]) {
      const links = hostile.heard.filter((path) => path === '/link').length;
      await hostile.say(nonsense);
      expect((await sound.send()).receipt.queued).toBeUndefined();
      await expect.poll(() => hostile.heard.filter((path) => path === '/link').length).toBeGreaterThan(links);
    }
    expect((await ok(hub.admin.delete(`/api/workers/${name}`))).online).toBe(false);
  });
});

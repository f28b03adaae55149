import { get } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { mintButtonToken } from '../../src/actions/button-token.ts';
import { mintId } from '../../src/contract/ids.ts';
import { readEvents } from '../../src/store/queries/read-events.ts';
import { bearer, ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;

beforeAll(async () => {
  hub = await startTestHub();
  phone = await hub.pair();
});
afterAll(() => hub.stop());

const publish = (body) => hub.agent.post('/api/events', body);
const answer = (id, body) => phone.post(`/api/events/${id}/answer`, body);
const read = (id) => ok(hub.agent.get(`/api/events/${id}`));
const wait = (id, timeout = 25) => ok(hub.agent.get(`/api/events/${id}/wait?timeout=${timeout}`));
const listed = async (query) => (await ok(phone.get(`/api/events?${query}`))).items.map(({ id }) => id);

describe('publishing', () => {
  test('stores a send with its defaults, and reads back what it replied', async () => {
    const reply = await publish({
      kind: 'send',
      message: '完了 🚀',
      type: 'error',
      session: { id: 'a b', project: 'shop' },
    });
    expect(reply.status).toBe(201);
    expect(reply.body).toMatchObject({
      state: 'sent',
      title: 'Claude Code',
      level: 'critical',
      needsYou: true,
      project: 'shop',
      url: `${hub.url}/?session=a%20b`,
      receipt: { deliveries: [] },
    });
    const { verdict: _verdict, ...event } = reply.body;
    expect(await read(event.id)).toEqual(event);
  });

  test('a repeat is the same event, also with a newer cost, and other content under its id is a conflict', async () => {
    const body = { id: mintId('send'), kind: 'send', message: 'Once', cost: '$1', params: { a: 1, b: 2 } };
    const replies = await Promise.all([
      publish(body),
      publish(body),
      publish({ ...body, cost: '$2', params: { b: 2, a: 1 }, session: { id: 'late' } }),
    ]);
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
    expect(new Set(replies.map(({ body }) => body.seq)).size).toBe(1);
    expect((await publish({ ...body, message: 'Twice' })).status).toBe(409);
    expect((await (await hub.createAgent('stranger')).post('/api/events', body)).status).toBe(409);
  });

  test('a replay does not revive a cleared event', async () => {
    const body = { id: mintId('send'), kind: 'send', message: 'Gone', session: { id: 'replay' } };
    await publish(body);
    await ok(phone.post('/api/inbox/clear', { what: 'informational', ids: [body.id] }));
    expect((await publish(body)).status).toBe(200);
    expect(await listed('session=replay')).toEqual([]);
  });

  test('of racing sends with one dedupe key, one is stored until its ttl ends', async () => {
    const body = { kind: 'send', message: 'Stale docs', dedupe: 'docs', project: 'dedupe' };
    const replies = await Promise.all(Array.from({ length: 10 }, () => publish(body)));
    expect(replies.filter(({ status }) => status === 201)).toHaveLength(1);
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
    expect((await publish({ ...body, project: 'another', ttlSeconds: 0.05 })).status).toBe(201);
    await expect.poll(async () => (await publish({ ...body, project: 'another' })).status).toBe(201);
  });

  test('a key replaces the earlier send, and buzzes only when final or more severe', async () => {
    const step = (fields) => hub.send({ key: 'build', session: { id: 'progress' }, ...fields });
    const steps = [
      await step({}),
      await step({}),
      await step({ level: 'warning' }),
      await step({}),
      await step({ final: true }),
    ];
    expect(steps.map(({ quiet }) => Boolean(quiet))).toEqual([false, true, false, true, false]);
    expect(await listed('session=progress')).toEqual([steps[4].id]);
  });

  test('a send is not lost for the timeout that a script gives every event', async () => {
    const { status, body } = await publish({ kind: 'send', message: 'Disk full', timeoutSeconds: 1 });
    expect(status).toBe(201);
    expect(Date.parse(body.expiresAt) - Date.parse(body.createdAt)).toBeGreaterThan(1000);
  });

  test('bad requests are refused with their cause, and harm no other request in their commit', async () => {
    const ask = { kind: 'ask', message: 'Which?' };
    const quotingForm = { kind: 'form', title: 'T', fields: [{ type: 'markdown', text: '{{asset:a.png}}' }] };
    expect((await publish({ ...quotingForm, purpose: 'question' })).status).toBe(201);
    const bad = [
      ['{"kind":', 400, /not valid JSON/],
      [Buffer.from([0x22, 0xff, 0x22]), 400, /UTF-8/],
      ['[]', 400, /object/],
      [{ kind: 'send', message: 5 }, 400, /^message: /],
      [{ kind: 'send', message: 'a\0b' }, 400, /^message: .*NUL/],
      ['{"kind":"send","message":"x","session":{"id":"\\ud800"}}', 400, /^session\.id: .*surrogate/],
      [{ kind: 'ask', params: {}, other: true }, 400, /^message: .*question/],
      [{ ...ask, options: ['Only'] }, 400, /^options: .*2 or 3/],
      [{ ...ask, options: ['A', 'B', 'C', 'D'] }, 400, /^options: .*3/],
      [{ ...ask, options: ['A', 'A'] }, 400, /twice/],
      [{ ...ask, options: ['A', '🚀'.repeat(81)] }, 400, /^options\[1\]: .*80/],
      [{ kind: 'send', message: 'x', id: 'ask_12345678' }, 400, /^id: /],
      [{ kind: 'send', message: 'x', url: 'javascript:alert(1)' }, 400, /^url: /],
      [{ ...ask, ttlSeconds: 60 }, 400, /^ttlSeconds: .*timeoutSeconds/],
      [quotingForm, 400, /^fields\[0\]\.text: \{\{asset:a\.png\}\} names no asset/],
      [{ kind: 'send', message: 'x', titel: 'x' }, 400, /titel/],
      [{ kind: 'send', message: 'x', image: 'fil_neveruploaded' }, 400, /fil_neveruploaded/],
      [{ kind: 'send', message: 'é'.repeat(32_769) }, 413, /64 KB/],
      [{ kind: 'send', message: 'x'.repeat(6 * 1024 * 1024) }, 413, /5 MB/],
      [`${'['.repeat(100_000)}${']'.repeat(100_000)}`, 400, /32 levels/],
    ];
    const good = { kind: 'send', message: 'x'.repeat(65_536), title: '🚀'.repeat(250), session: { id: 'beside-bad' } };
    const replies = await Promise.all(bad.flatMap(([body]) => [publish(body), publish(good)]));
    for (const [at, [, status, message]] of bad.entries()) {
      expect(replies[2 * at]).toMatchObject({ status, body: { error: { message: expect.stringMatching(message) } } });
      expect(replies[2 * at + 1].status).toBe(201);
    }
    expect(await listed('session=beside-bad')).toHaveLength(bad.length);
  });

  test('a write that the database refuses fails alone', async () => {
    const { writer } = hub.parts().store;
    const before = hub.send();
    const failing = writer.write((tx) => tx.db.execute('select 1 / 0'));
    const after = writer.write(async () => 'done');
    await expect(failing).rejects.toThrow();
    expect(await after).toBe('done');
    expect(await before).toMatchObject({ state: 'sent' });
  });

  test.each(['ask_doesnotexist', 'nonsense', '%00', '%ED%A0%80'])('the id %s is a 4xx', async (id) => {
    for (const reply of [
      await hub.agent.get(`/api/events/${id}`),
      await hub.agent.get(`/api/events/${id}/wait`),
      await answer(id, { choice: 0 }),
    ]) {
      expect([400, 404]).toContain(reply.status);
    }
  });
});

describe('answering', () => {
  test('a parked wait hears the answer, and reading never consumes it', async () => {
    const { id } = await hub.ask();
    const waiting = wait(id);
    await expect.poll(async () => (await read(id)).receipt.waiting).toBe(true);
    await ok(answer(id, { choice: 1 }));
    const heard = {
      state: 'answered',
      needsYou: false,
      answer: { choice: 1, label: 'No' },
      receipt: { answeredBy: 'Phone' },
    };
    expect(await waiting).toMatchObject(heard);
    expect(await wait(id)).toMatchObject(heard);
    expect((await read(id)).receipt.collectedAt).toBeUndefined();
    await ok(hub.agent.post(`/api/events/${id}/collected`));
    expect((await read(id)).receipt.collectedAt).toBeDefined();
  });

  test('an answer to a parked wait is checked like any other, and both replies are the event as stored', async () => {
    const { id } = await hub.ask({ session: { id: 'parked', title: 'Parked' }, timeoutSeconds: 900 });
    const waiting = wait(id);
    await expect.poll(() => hub.parts().waits.offerOf(id)).toBeDefined();
    for (const body of [{}, { choice: 2 }, { text: 'Maybe' }, { values: {} }]) {
      expect((await answer(id, body)).status).toBe(400);
    }
    const [first, second] = await Promise.all([answer(id, { choice: 0 }), answer(id, { choice: 1 })]);
    const [won, lost] = first.status === 200 ? [first, second] : [second, first];
    const stored = await read(id);
    expect([won.body, await waiting, lost.body.event]).toEqual([stored, stored, stored]);
  });

  test('waits that park together are all stamped, so they count as waiting between two polls', async () => {
    const ids = (await Promise.all(Array.from({ length: 150 }, () => hub.ask()))).map(({ id }) => id);
    const parked = ids.map((id) => hub.parts().waits.park(id, 60_000));
    const stamped = async () => (await readEvents(hub.parts().store.db, ids)).filter(({ waitedAt }) => waitedAt).length;
    await expect.poll(stamped).toBe(ids.length);
    for (const { end } of parked) end();
    expect((await read(ids[0])).receipt.waiting).toBe(true);
  });

  test('a connection that drops cancels nothing, and one that drops as the answer is written loses nothing', async () => {
    const { id } = await hub.ask();
    const park = () => get(`${hub.url}/api/events/${id}/wait`, { headers: hub.agent.headers }).on('error', () => {});

    const dropped = park();
    await expect.poll(async () => (await ok(phone.get(`/api/events/${id}`))).receipt.waiting).toBe(true);
    dropped.destroy();
    const cut = park().on('response', () => cut.destroy());
    const closed = new Promise((resolve) => cut.on('close', resolve));
    expect((await read(id)).state).toBe('pending');
    await ok(answer(id, { choice: 1 }));
    await closed;
    expect((await read(id)).receipt.collectedAt).toBeUndefined();
    expect((await wait(id)).answer.label).toBe('No');
  });

  test('a wait that runs out returns the pending event', async () => {
    expect(await wait((await hub.ask()).id, 0.05)).toMatchObject({ state: 'pending' });
  });

  test('fifty racing answers have one winner, and the others are told what won', async () => {
    const { id } = await hub.ask({ other: true });
    const replies = await Promise.all(Array.from({ length: 50 }, (_, at) => answer(id, { text: `Plan ${at}` })));
    const winners = replies.filter(({ status }) => status === 200);
    expect(winners).toHaveLength(1);
    for (const { status, body } of replies.filter((reply) => reply !== winners[0])) {
      expect([status, body.event.answer]).toEqual([409, winners[0].body.answer]);
    }
    expect((await answer(id, winners[0].body.answer)).status).toBe(200);
    const { items } = await ok(phone.get('/api/audit'));
    expect(items.filter(({ subject }) => subject === id)).toMatchObject([{ action: 'event.answer', actor: 'Phone' }]);
  });

  test('an answer that does not fit leaves the ask pending', async () => {
    const { id } = await hub.ask();
    for (const body of [{}, { choice: 2 }, { choice: -1 }, { choice: '0' }, { text: 'Maybe' }, { values: {} }]) {
      expect((await answer(id, body)).status).toBe(400);
    }
    expect((await read(id)).state).toBe('pending');
  });

  test('a form is answered with checked values, every key present', async () => {
    const fields = [
      { key: 'name', type: 'text', label: 'Name', required: true },
      { key: 'deploy', type: 'checkbox', label: 'Deploy' },
    ];
    const form = await ok(publish({ kind: 'form', title: 'Setup', fields }));
    expect(form).toMatchObject({ url: `${hub.url}/?form=${form.id}`, fields });
    expect(form.expiresAt).toBeUndefined();
    expect((await answer(form.id, { values: {} })).body.error.path).toBe('values.name');
    await ok(answer(form.id, { values: { name: 'shop' } }));
    expect((await wait(form.id)).answer).toEqual({ values: { name: 'shop', deploy: false } });
    expect((await answer(form.id, { values: { deploy: false, name: 'shop' } })).status).toBe(200);
  });

  test('an ask expires, wakes its wait, refuses a late answer and stays as Missed', async () => {
    const { id } = await hub.ask({ timeoutSeconds: 0.2 });
    expect((await wait(id)).state).toBe('expired');
    expect(await answer(id, { choice: 0 })).toMatchObject({ status: 409, body: { event: { state: 'expired' } } });
    expect((await ok(phone.get('/api/inbox'))).missed.map((event) => event.id)).toContain(id);
  });

  test('cancelling twice is a success, and cancelling after an answer a conflict', async () => {
    const [first, second] = [await hub.ask(), await hub.ask()];
    const waiting = wait(first.id);
    await ok(phone.post(`/api/events/${first.id}/cancel`, { reason: 'Not today' }));
    expect(await waiting).toMatchObject({ state: 'cancelled', cancelled: { by: 'person', reason: 'Not today' } });
    expect((await hub.agent.post(`/api/events/${first.id}/cancel`)).status).toBe(200);
    await ok(answer(second.id, { choice: 0 }));
    expect((await hub.agent.post(`/api/events/${second.id}/cancel`)).status).toBe(409);
  });

  test('a send with buttons takes one answer and stays sent, and takes none once its waiter has quit', async () => {
    const [live, dropped] = [await hub.send({ options: ['Merge'] }), await hub.send({ options: ['Merge'] })];
    const waiting = wait(live.id);
    await ok(answer(live.id, { choice: 0 }));
    expect(await waiting).toMatchObject({ state: 'sent', answer: { label: 'Merge' } });
    await ok(hub.agent.post(`/api/events/${dropped.id}/cancel`));
    expect((await answer(dropped.id, { choice: 0 })).body.error.message).toMatch(/no longer waiting/);
  });

  test('a button token gives its own choice alone, is still known afterwards, and dies with its device', async () => {
    const tablet = await hub.pair('Tablet');
    const [{ id }, another] = [await hub.ask({ detail: { format: 'shell', text: 'rm -r build' } }), await hub.ask()];
    const token = mintButtonToken(hub.parts().signingKey, { eventId: id, holderId: tablet.id, choice: 1 });
    const tap = (eventId, body, secret = token) => bearer(hub.url, secret).post(`/api/events/${eventId}/answer`, body);
    expect((await tap(id, { choice: 0 })).status).toBe(403);
    expect((await tap(another.id, { choice: 1 })).status).toBe(403);
    expect((await tap(id, { choice: 0 }, token.replace('.1.', '.0.'))).status).toBe(401);
    const accepted = await ok(tap(id, { choice: 1 }));
    expect(accepted.answer.label).toBe('No');
    expect(accepted.detail).toBeUndefined();
    expect((await tap(id, {})).status).toBe(200);
    await ok(hub.admin.delete('/api/devices/Tablet'));
    expect((await tap(id, { choice: 1 })).status).toBe(401);
  });
});

test('a restart keeps deadlines, and expires what ran out meanwhile', async () => {
  const [long, short] = [await hub.ask({ timeoutSeconds: 900 }), await hub.ask({ timeoutSeconds: 1 })];
  await hub.restart(() => expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(short.expiresAt)));
  expect(await read(long.id)).toMatchObject({ state: 'pending', expiresAt: long.expiresAt });
  expect((await wait(short.id)).state).toBe('expired');
});

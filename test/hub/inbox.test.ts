import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { publish } from '../../src/actions/publish.ts';
import { FeedReader } from '../../src/live/feed.ts';
import { indexNextEvents } from '../../src/store/queries/search.ts';
import { ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';
import { followStream } from '../support/stream.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;

beforeAll(async () => {
  hub = await startTestHub();
  phone = await hub.pair();
});
afterAll(() => hub.stop());

const list = async (query) => (await ok(phone.get(`/api/events?${new URLSearchParams(query)}`))).items;
const ids = (events) => events.map(({ id }) => id);
const session = (id) => ok(phone.get(`/api/sessions/${id}`));
const report = (id, at, fields) => ok(hub.agent.post(`/api/sessions/${id}`, { at, ...fields }));

describe('sessions', () => {
  test('each change of state is one notice, which the next state resolves', async () => {
    await report('turns', 1000, { state: 'running', agent: 'Codex', project: 'shop' });
    await report('turns', 2000, { state: 'blocked', notice: { params: { reason: 'permission' } } });
    await report('turns', 2500, { state: 'blocked' });
    expect(await session('turns')).toMatchObject({ state: 'blocked', attention: 'blocked' });
    await report('turns', 3000, { state: 'running', sameTurn: true });
    await report('turns', 9000, { state: 'finished' });
    await report('turns', 8000, { state: 'failed' });
    await report('turns', 9500, { state: 'running', sameTurn: true });
    expect(await list({ session: 'turns' })).toMatchObject([
      {
        code: 'session.finished',
        title: 'Codex',
        message: 'Finished',
        project: 'shop',
        params: { turnMs: 8000 },
        needsYou: false,
      },
      { code: 'session.blocked', message: 'Waiting for you: permission', needsYou: false, seenAt: expect.any(String) },
    ]);
    expect(await session('turns')).toMatchObject({ state: 'finished', attention: 'finished', unseen: 1 });
  });

  test('a clock that is put right again does not freeze its session', async () => {
    await report('skewed', Date.now() + 86_400_000, { state: 'running' });
    expect((await report('skewed', Date.now(), { state: 'finished' })).state).toBe('finished');
  });

  test('a final send is the one closing notice of its turn', async () => {
    await report('final', 1000, { state: 'running' });
    const { id } = await hub.send({ final: true, session: { id: 'final' } });
    await report('final', 2000, { state: 'finished' });
    expect(await list({ session: 'final' })).toMatchObject([{ id, code: 'session.finished' }]);
    await hub.send({ session: { id: 'final' } });
    expect((await session('final')).state).toBe('running');
    await report('final', 3000, { state: 'finished' });
    expect((await list({ session: 'final' }))[0]).toMatchObject({ code: 'session.finished', quiet: true });
  });

  test('a final send does not overtake a send whose commit is under way', async () => {
    const send = (final) =>
      publish(
        hub.parts().store,
        'hasty',
        { kind: 'send', message: 'Hi', final, session: { id: 'hasty' } },
        { now: Date.now() },
      );
    await send(true);
    for (let round = 0; round < 10; round++) {
      const progress = send(false);
      await nextTurn();
      await Promise.all([progress, send(true)]);
      expect((await session('hasty')).state).toBe('finished');
    }
  });

  test('a session is blocked while it has a pending decision, whatever is reported or acknowledged', async () => {
    const { id } = await hub.ask({ session: { id: 'asking' } });
    await report('asking', 1000, { state: 'blocked' });
    await report('asking', 2000, { state: 'running' });
    expect(await ok(hub.agent.post('/api/sessions/asking/ack'))).toEqual({ changed: 0, kept: [id] });
    await ok(hub.agent.post('/api/sessions/asking/clear'));
    expect(await session('asking')).toMatchObject({ state: 'blocked', pendingDecisions: 1 });
    expect(ids(await list({ session: 'asking' }))).toEqual([id]);
    await ok(phone.post(`/api/events/${id}/answer`, { choice: 0 }));
    expect((await session('asking')).state).toBe('running');
    expect(ids((await ok(hub.agent.get('/api/sessions/asking/outstanding'))).items)).toEqual([id]);
    const finish = () =>
      ok(hub.agent.post('/api/sessions/asking', { at: Date.now(), state: 'finished', unlessOutstanding: true }));
    expect(await finish()).toMatchObject({ state: 'running', outstanding: true });
    await ok(hub.agent.post(`/api/events/${id}/collected`));
    expect(await finish()).toMatchObject({ state: 'finished', outstanding: false });
  });

  test("another token's ask that names a session neither blocks it nor stands in for its own notice", async () => {
    await report('named', 1000, { state: 'running' });
    const stranger = await hub.createAgent('stranger');
    const ask = { kind: 'ask', message: 'Mine?', other: true, session: { id: 'named' } };
    const { id } = await ok(stranger.post('/api/events', ask));
    onTestFinished(() => ok(stranger.post(`/api/events/${id}/cancel`)));
    expect(await session('named')).toMatchObject({ state: 'running', pendingDecisions: 0 });
    await report('named', 2000, { state: 'blocked' });
    expect((await list({ session: 'named' }))[0].code).toBe('session.blocked');
  });

  test('a glance clears finished but not failed, and the agent can withdraw its notice', async () => {
    const ack = (id, level) => ok(hub.agent.post(`/api/sessions/${id}/ack`, { level }));
    for (const state of ['finished', 'failed']) {
      await report(state, 1000, { state });
      await ack(state, 'glanced');
    }
    expect([(await session('finished')).attention, (await session('failed')).attention]).toEqual([undefined, 'failed']);
    await ok(hub.agent.post('/api/sessions/failed/clear'));
    expect(await list({ session: 'failed' })).toEqual([]);
    expect((await session('failed')).attention).toBeUndefined();
  });

  test("the page's background switch outlasts what the agent goes on saying", async () => {
    const fields = { session: { id: 'hidden', background: true } };
    expect((await hub.send(fields)).session.background).toBe(true);
    await ok(phone.patch('/api/sessions/hidden', { background: false }));
    expect((await hub.send(fields)).session.background).toBe(false);
  });

  test("notices follow the owner's language, and one switch turns them off", async () => {
    await report('spoken', 1000, { state: 'finished' });
    const wordedIn = async (language) => {
      await ok(phone.patch('/api/settings/general', { language }));
      return (await list({ session: 'spoken' }))[0].message;
    };
    expect([await wordedIn('pt-BR'), await wordedIn('es-MX'), await wordedIn('de')]).toEqual([
      'Concluído',
      'Terminado',
      'Finished',
    ]);
    await ok(phone.patch('/api/settings/general', { lifecycleNotices: false }));
    await report('silent', 1000, { state: 'failed' });
    expect(await list({ session: 'silent' })).toEqual([]);
    expect((await ok(phone.patch('/api/settings/general', { lifecycleNotices: null }))).lifecycleNotices).toBe(true);
  });
});

describe('bulk actions', () => {
  test('keep what needs you and live buttons, and report them', async () => {
    const project = 'bulk';
    const ask = await hub.ask({ project });
    const critical = await hub.send({ project, level: 'critical' });
    const buttons = await hub.send({ project, options: ['Merge'] });
    const healing = await hub.send({ project, level: 'warning', selfHealing: true });
    const later = await hub.send({ project });
    const cleared = await ok(phone.post('/api/inbox/clear', { what: 'informational', project, upTo: healing.seq }));
    expect({ ...cleared, kept: cleared.kept.sort() }).toEqual({
      changed: 1,
      kept: ids([ask, critical, buttons]).sort(),
    });
    expect((await ok(phone.post('/api/inbox/clear', { what: 'history', project }))).changed).toBe(0);
    expect(await ok(phone.post('/api/inbox/seen', { level: 'engaged', project }))).toEqual({
      changed: 3,
      kept: [ask.id],
    });
    await ok(phone.post('/api/inbox/clear', { what: 'history', project }));
    expect(ids(await list({ project }))).toEqual(ids([buttons, ask]));
    expect(ids((await ok(phone.get('/api/inbox'))).needsYou)).toContain(ask.id);
    expect((await ok(phone.get(`/api/events/${later.id}`))).clearedAt).toBeDefined();
  });
});

describe('lists', () => {
  test('pages have no gap or repeat while events keep coming', async () => {
    const sent = [];
    for (let count = 0; count < 6; count++) sent.unshift(await hub.send({ session: { id: 'paged' } }));
    const first = await ok(phone.get('/api/events?session=paged&limit=3'));
    await hub.send({ session: { id: 'paged' } });
    const second = await ok(phone.get(`/api/events?session=paged&limit=3&before=${first.next}`));
    expect(ids([...first.items, ...second.items])).toEqual(ids(sent));
    expect(second.next).toBeNull();
  });

  test('search finds whole words at once, whatever their case, accents or punctuation', async () => {
    const cafe = await hub.send({
      title: 'Café menu',
      message: 'Edited src/checkout.ts 完了しました',
      project: 'bistro',
      type: 'code',
    });
    const ask = await hub.ask({ message: 'Ship the CHECKOUT?', project: 'bistro' });
    const found = async (query) => ids(await list(query));
    expect(await found({ q: 'checkout' })).toEqual([ask.id, cafe.id]);
    expect(await found({ q: 'checkout', limit: 1, before: ask.seq })).toEqual([cafe.id]);
    for (const query of [
      { q: 'cafe CHECKOUT' },
      { q: '完了' },
      { project: 'bistro', type: 'code' },
      { q: 'bistro', state: 'sent' },
    ]) {
      expect(await found(query)).toEqual([cafe.id]);
    }
    expect(await found({ project: 'bistro', state: 'pending' })).toEqual([ask.id]);
    for (const q of ['check', "' | e_0 --", '%', 'checkout & !menu:*x']) expect(await found({ q })).toEqual([]);
  });

  test('the index passes over an event that retention deletes under its hands', async () => {
    const { db } = hub.parts().store;
    const [gone, kept] = [await hub.send({ message: 'vanishing' }), await hub.send({ message: 'vanishing' })];
    const deleteFirst = async (insert) => {
      await db.execute(sql`delete from events where id = ${gone.id}`);
      return db.execute(insert);
    };
    const deleting = Object.create(db, { execute: { value: deleteFirst } });
    // The hub's own indexer may get to them first.
    do await db.execute(sql`delete from event_words where seq >= ${gone.seq}`);
    while ((await indexNextEvents(deleting, ({ message }) => message, 1000)) === 0);
    expect(ids(await list({ q: 'vanishing' }))).toEqual([kept.id]);
  });
});

describe('the feed', () => {
  test('resumes after its last id with each missed event once, in order', async () => {
    const first = await followStream(hub.url, phone.headers);
    expect(first.response.headers.get('x-accel-buffering')).toBe('no');
    const one = await hub.send();
    await expect.poll(() => ids(first.events())).toEqual([one.id]);
    first.close();
    const missed = [await hub.send(), await hub.send()];
    const second = await followStream(hub.url, { ...phone.headers, 'last-event-id': first.frames.at(-1).id });
    const four = await hub.send();
    await expect.poll(() => ids(second.events())).toEqual(ids([...missed, four]));
  });

  test("an idle stream has heartbeats well inside a proxy's idle limit, and they leave its position alone", async () => {
    const { next } = FeedReader.prototype;
    const hurried = vi.spyOn(FeedReader.prototype, 'next').mockImplementation(function (timeoutMs) {
      return next.call(this, timeoutMs / 1000);
    });
    onTestFinished(() => hurried.mockRestore());
    const stream = await followStream(hub.url, phone.headers);
    const pings = () => stream.frames.filter(({ name }) => name === 'ping');
    await expect.poll(() => pings().length).toBeGreaterThan(2);
    expect(Math.max(...hurried.mock.calls.flat())).toBeLessThanOrEqual(25_000);
    expect(pings().filter(({ id }) => id !== undefined)).toEqual([]);
  });

  test('a reader behind a burst gets all of it, and later changes', async () => {
    const { cursor } = await ok(phone.get('/api/inbox'));
    const burst = await Promise.all(
      Array.from({ length: 250 }, (_, at) => hub.send({ session: { id: `burst-${at % 7}` } })),
    );
    const stream = await followStream(hub.url, { ...hub.reader.headers, 'last-event-id': String(cursor) });
    await expect.poll(() => ids(stream.events()).sort()).toEqual(ids(burst).sort());
    await ok(phone.post('/api/inbox/seen', { level: 'glanced', ids: [burst[0].id] }));
    await expect.poll(() => stream.events().at(-1)).toMatchObject({ id: burst[0].id, seenAt: expect.any(String) });
    const positions = stream.frames.map(({ id }) => Number(id));
    expect(positions).toEqual([...new Set(positions)].sort((one, other) => one - other));
  });

  test('a stream whose client left before it began does not go on reading', async () => {
    const leaving = new AbortController();
    const { credentials } = hub.parts();
    const { identify } = credentials;
    const ended = vi.spyOn(FeedReader.prototype, 'end');
    onTestFinished(() => ended.mockRestore());
    vi.spyOn(credentials, 'identify').mockImplementationOnce(async (...given) => {
      leaving.abort();
      // The hub has seen the first connection close by the time that it has served another.
      for (let count = 0; count < 3; count++) await ok(hub.anyone.get('/healthz'));
      ended.mockClear();
      return identify.apply(credentials, given);
    });
    await expect(fetch(`${hub.url}/api/stream`, { headers: phone.headers, signal: leaving.signal })).rejects.toThrow();
    const begun = vi.spyOn(credentials, 'hold');
    await expect.poll(() => begun.mock.calls).toHaveLength(1);
    await expect.poll(() => ended.mock.calls).not.toHaveLength(0);
  });

  test('HEAD answers at once', async () => {
    expect((await phone.call('HEAD', '/api/stream')).headers.get('content-type')).toBe('text/event-stream');
  });

  test('long polls carry the same changes', async () => {
    const { cursor } = await ok(phone.get('/api/changes?timeout=0'));
    const polling = ok(phone.get(`/api/changes?after=${cursor}`));
    const { id } = await hub.ask();
    const page = await polling;
    expect(page.changes).toMatchObject([{ event: { id, verdict: { action: 'send' } } }]);
    expect(await ok(phone.get(`/api/changes?after=${page.cursor}&timeout=0`))).toEqual({
      changes: [],
      cursor: page.cursor,
    });
  });
});

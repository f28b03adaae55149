import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createPairingCode } from '../../src/actions/devices.ts';
import { apiClient, bearer, ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';
import { followStream } from '../support/stream.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;

beforeAll(async () => {
  hub = await startTestHub({
    NOTIFY_PUBLIC_URL: 'https://hub.example/tools/hub/',
    NOTIFY_RATE_LIMIT: '20',
    NOTIFY_TRUSTED_PROXIES: 'loopback',
  });
  phone = await hub.pair();
});
afterAll(() => hub.stop());

const newCode = async () => (await ok(hub.admin.post('/api/pairing-codes'))).code;
const pair = (body, headers?) => hub.anyone.post('/api/pair', { name: 'Laptop', ...body }, headers);

describe('tokens', () => {
  test("an agent token cannot answer, list, or reach another token's event", async () => {
    const { id } = await hub.ask({ session: { id: 'own', title: 'Secret plans' } });
    const other = await hub.createAgent('other');
    expect((await hub.agent.post(`/api/events/${id}/answer`, { choice: 0 })).status).toBe(403);
    expect((await hub.agent.get('/api/events')).status).toBe(403);
    const replies = await Promise.all([
      other.get(`/api/events/${id}`),
      other.get(`/api/events/${id}/wait`),
      other.post(`/api/events/${id}/cancel`),
      other.post(`/api/events/${id}/collected`),
      other.post('/api/sessions/own', { at: Date.now(), state: 'failed' }),
      other.post('/api/sessions/own/ack'),
      other.post('/api/sessions/own/clear'),
    ]);
    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 404));
    expect(await ok(other.get('/api/sessions/own/outstanding'))).toEqual({ items: [] });
    const joined = await ok(
      other.post('/api/events', { kind: 'send', message: 'Hi', final: true, session: { id: 'own' } }),
    );
    expect(joined.session).toEqual({ id: 'own' });
    expect(await ok(phone.get('/api/sessions/own'))).toMatchObject({ title: 'Secret plans', state: 'blocked' });
  });

  test('revoking a token ends its waits and streams, and frees its sessions', async () => {
    const agent = await hub.createAgent('short-lived', true);
    const { id } = await ok(
      agent.post('/api/events', { kind: 'ask', message: 'Go?', other: true, session: { id: 'moved' } }),
    );
    const waiting = agent.get(`/api/events/${id}/wait?timeout=50`);
    const stream = await followStream(hub.url, agent.headers);
    await expect.poll(() => hub.parts().waits.has(id)).toBe(true);
    await ok(hub.admin.delete('/api/tokens/short-lived'));
    expect((await waiting).status).toBe(401);
    await stream.ended;
    expect((await agent.get('/api/me')).status).toBe(401);
    expect((await hub.agent.post('/api/sessions/moved', { at: Date.now(), title: 'Taken over' })).status).toBe(200);
  });

  test('a name is taken once, and the list shows no secret', async () => {
    const { token } = await hub.createAgent('ci');
    expect((await hub.admin.post('/api/tokens', { name: 'ci' })).status).toBe(409);
    const { items } = await ok(hub.admin.get('/api/tokens'));
    expect(Object.keys(items.find(({ name }) => name === 'ci'))).toEqual(['id', 'name', 'read', 'createdAt']);
    expect(JSON.stringify(await hub.parts().store.db.execute('select * from tokens'))).not.toContain(token);
  });

  test('past its rate limit a token is told when to come back, and others go on', async () => {
    const noisy = await hub.createAgent('noisy');
    const replies = await Promise.all(
      Array.from({ length: 22 }, () => noisy.post('/api/events', { kind: 'send', message: 'x' })),
    );
    const refused = replies.filter(({ status }) => status === 429);
    expect(refused).toHaveLength(2);
    expect(Number(refused[0].headers.get('retry-after'))).toBeGreaterThan(0);
    expect(await hub.send()).toMatchObject({ state: 'sent' });
  });

  test('the saved credentials are private, and stay the same across a restart', async () => {
    const saved = () => ['hub.json', 'admin-token'].map((name) => readFileSync(join(hub.home, name), 'utf8'));
    const before = saved();
    delete hub.settings.NOTIFY_PUBLIC_URL;
    await hub.restart();
    expect(saved()).toEqual(before);
    expect((await ok(hub.agent.get('/api/me'))).publicUrl).toBe('https://hub.example/tools/hub');
    for (const name of ['hub.json', 'admin-token']) expect(statSync(join(hub.home, name)).mode & 0o777).toBe(0o600);
  });
});

describe('devices', () => {
  test('one that stays paired while the hub moves to another path or port fetches files where it now is', async () => {
    const { id: image } = await ok(hub.agent.call('PUT', '/api/files/fil_moved_hub?name=a.png', 'picture'));
    const { id } = await hub.send({ image });
    const paired = await pair(
      { code: await newCode(), baseUrl: 'https://hub.example/' },
      { origin: 'https://hub.example' },
    );
    const device = apiClient(hub.url, { cookie: paired.headers.get('set-cookie').split(';')[0] });
    const filesFrom = async (referer) =>
      (await ok(device.get(`/api/events/${id}`, { referer }))).image.split('/api/')[0];
    expect(await filesFrom('https://hub.example/?event=1')).toBe('https://hub.example');
    expect(await filesFrom('https://hub.example/tools/hub/?event=1')).toBe('https://hub.example/tools/hub');
    expect(await filesFrom(`${hub.url}/`)).toBe(hub.url);
    expect(await filesFrom('https://elsewhere.example/')).toBe('https://hub.example');
    await ok(hub.admin.delete(`/api/devices/${paired.body.id}`));
  });

  test('a code pairs once, however it is typed, and the other devices are told', async () => {
    const code = await newCode();
    const reply = await pair(
      { code: ` ${code.toLowerCase().replace('-', ' ')} `, name: 'Phone' },
      { origin: 'https://hub.example' },
    );
    expect(reply.body).toMatchObject({ name: 'Phone 2', baseUrl: 'https://hub.example/tools/hub' });
    expect(reply.headers.get('set-cookie')).toMatch(
      /Max-Age=34560000; Path=\/tools\/hub; HttpOnly; Secure; SameSite=Strict/,
    );
    expect((await pair({ code })).status).toBe(401);
    expect((await ok(phone.get('/api/events?limit=1'))).items[0].message).toMatch(/new device was paired: Phone 2/);
  });

  test('a code is void after ten minutes, and with the device that made it', async () => {
    const old = await createPairingCode(hub.parts().store, { id: 'admin', name: 'admin' }, Date.now() - 600_001);
    expect((await pair({ code: old.code })).status).toBe(401);
    const lost = await hub.pair('Lost');
    const { code } = await ok(lost.post('/api/pairing-codes'));
    const stream = await followStream(hub.url, lost.headers);
    await ok(phone.delete(`/api/devices/${lost.id}`));
    await stream.ended;
    expect((await lost.get('/api/inbox')).status).toBe(401);
    expect((await pair({ code })).status).toBe(401);
  });

  test('guessing locks out its address, and no other', async () => {
    const guesser = { 'x-forwarded-for': '203.0.113.9' };
    const guesses = await Promise.all(Array.from({ length: 15 }, () => pair({ code: 'AAAA-AAAA' }, guesser)));
    expect(guesses.filter(({ status }) => status === 401)).toHaveLength(10);
    const code = await newCode();
    expect((await pair({ code }, guesser)).status).toBe(429);
    expect((await pair({ code }, { 'x-forwarded-for': '203.0.113.10' })).status).toBe(200);
  });

  test('a write from another site, and anything from a sandbox or an embed, is refused', async () => {
    const { id } = await hub.ask();
    const answer = async (origin) => (await phone.post(`/api/events/${id}/answer`, { choice: 0 }, { origin })).status;
    expect([await answer('https://evil.example'), await answer('null'), await answer('http://127.0.0.1:1')]).toEqual([
      403, 403, 403,
    ]);
    expect((await phone.get('/api/inbox', { origin: 'null' })).status).toBe(403);
    expect((await phone.get('/api/inbox', { 'sec-fetch-dest': 'image' })).status).toBe(403);
    expect([await answer(hub.url), await answer('https://hub.example')]).toEqual([200, 200]);
  });

  test("a cookie's secret is no token, and a token no cookie", async () => {
    const [name, secret] = phone.headers.cookie.split('=');
    expect((await bearer(hub.url, secret).get('/api/inbox')).status).toBe(401);
    expect((await apiClient(hub.url, { cookie: `${name}=${hub.adminToken}` }).get('/api/tokens')).status).toBe(401);
  });

  test('pairings, token changes and settings changes are audited', async () => {
    expect((await phone.patch('/api/settings/general', { language: 'en-aa-bb' })).body.error.path).toBe('language');
    await ok(phone.patch('/api/settings/general', { timeZone: 'Europe/Paris' }));
    const { items } = await ok(phone.get('/api/audit?limit=200'));
    expect(items.map(({ action }) => action)).toEqual(
      expect.arrayContaining(['device.pair', 'device.revoke', 'token.create', 'token.revoke', 'settings.change']),
    );
  });
});

describe('serving', () => {
  test('the app comes with a strict policy, at the root and under the public path', async () => {
    for (const path of ['/', '/tools/hub/', '/tools/hub?ask=ask_12345678']) {
      const { status, headers } = await hub.anyone.get(path);
      expect(status).toBe(200);
      expect(headers.get('content-security-policy')).toMatch(/^default-src 'self';.*frame-ancestors 'none'$/);
      expect(headers.get('x-content-type-options')).toBe('nosniff');
    }
    const bare = await fetch(`${hub.url}/tools/hub?form=frm_1`, { redirect: 'manual' });
    expect(bare.headers.get('location')).toBe('/tools/hub/?form=frm_1');
    expect((await hub.agent.get('/tools/hub/api/me')).status).toBe(200);
  });

  test.each(['/..%2f..%2fpackage.json', '/assets/', '/api/nothing/here'])('%s is not found', async (path) => {
    expect((await hub.anyone.get(path)).status).toBe(404);
  });
});

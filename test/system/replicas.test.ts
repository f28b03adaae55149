import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { mintId } from '../../src/contract/ids.ts';
import { apiClient, bearer, ok } from '../support/api.ts';
import { spawnHub } from '../support/hub-process.ts';
import { listAll } from '../support/list-events.ts';
import { documentedLocation, startNginx } from '../support/nginx.ts';
import { startPostgres } from '../support/postgres.ts';
import { freePort } from '../support/programs.ts';
import { type EnrolledPhone, type PushService, startPushService } from '../support/push-service.ts';

let database: Awaited<ReturnType<typeof startPostgres>>;
let hubs: Awaited<ReturnType<typeof spawnHub>>[] = [];
let nginx: Awaited<ReturnType<typeof startNginx>>;
let service: PushService;
let phone: EnrolledPhone;

beforeAll(async () => {
  [database, service] = await Promise.all([startPostgres(), startPushService()]);
  const env = { NOTIFY_DATABASE_URL: database.url, NOTIFY_PUSH_ORIGINS: service.origin, NOTIFY_ADMIN_TOKEN: 'shared' };
  // All at once, on a database without a schema.
  hubs = await Promise.all([1, 2, 3].map(() => spawnHub({ env: { ...env, NOTIFY_RATE_LIMIT: '0' } })));
  const servers = hubs.map(({ url }) => `server ${new URL(url).host};`).join(' ');
  nginx = await startNginx(await freePort(), documentedLocation('/', 'http://hubs'), `upstream hubs { ${servers} }`);
  phone = await service.enrol(hubs[0]);
});
afterAll(async () => {
  await Promise.all([nginx, service, ...hubs].map((part) => part?.stop()));
  await database?.stop();
});

const agentOn = ({ url }) => bearer(url, hubs[0].token);
const phoneOn = ({ url }) => apiClient(url, phone.device.headers);

test('an answer on one replica wakes a wait on another, and a deadline passes once', async () => {
  const [asked, expiring] = [await hubs[0].ask(), await hubs[0].ask({ timeoutSeconds: 1 })];
  const waits = [asked, expiring].map(({ id }) => ok(agentOn(hubs[1]).get(`/api/events/${id}/wait?timeout=15`)));
  await expect.poll(async () => (await ok(agentOn(hubs[1]).get(`/api/events/${asked.id}`))).receipt.waiting).toBe(true);
  await ok(phoneOn(hubs[2]).post(`/api/events/${asked.id}/answer`, { choice: 1 }));
  const [answered, expired] = await Promise.all(waits);
  expect([answered.answer.label, expired.state]).toEqual(['No', 'expired']);
  expect(Date.now() - Date.parse(answered.closedAt)).toBeLessThan(12_000);
});

test('each delivery is claimed by one replica', async () => {
  const asks = await Promise.all(Array.from({ length: 30 }, (_, at) => hubs[at % 3].ask({ project: `shop-${at}` })));
  const statusOf = async ({ id }) => (await ok(phone.device.get(`/api/events/${id}`))).receipt.deliveries[0].status;
  await expect
    .poll(async () => new Set(await Promise.all(asks.map(statusOf))), { interval: 250 })
    .toEqual(new Set(['accepted']));
  expect(asks.map(({ id }) => phone.ids().filter((pushed) => pushed === id).length)).toEqual(Array(30).fill(1));
});

test('a token that is revoked on one replica ends its wait on another', async () => {
  const { token } = await hubs[0].createAgent('short-lived');
  const agent = bearer(hubs[1].url, token);
  const { id } = await ok(agent.post('/api/events', { kind: 'ask', message: 'Go?', options: ['Yes', 'No'] }));
  const wait = agent.get(`/api/events/${id}/wait?timeout=15`);
  await ok(hubs[2].admin.delete('/api/tokens/short-lived'));
  expect((await wait).status).toBe(401);
});

test('wrong pairing codes count against one limit on all replicas', async () => {
  const tryOn = async (hub) => (await hub.anyone.post('/api/pair', { code: 'WRONGONE' })).status;
  await expect.poll(() => tryOn(hubs[0]), { interval: 1 }).toBe(429);
  expect([await tryOn(hubs[1]), await tryOn(hubs[2])]).toEqual([429, 429]);
});

test('retention on all replicas at once keeps the newest events and the pending decision', async () => {
  const limit = (maxEvents) => ok(hubs[0].admin.patch('/api/settings/retention', { maxEvents }));
  const oldest = await hubs[0].ask({ timeoutSeconds: 3600 });
  const sends = [];
  for (let at = 0; at < 60; at++) sends.push(await hubs[at % 3].send({ level: 'critical' }));
  const listed = await listAll(phone.device);
  const pending = listed.filter(
    ({ state, receipt }) => state === 'pending' || (state === 'answered' && !receipt.collectedAt),
  );
  await limit(pending.length + 20);
  onTestFinished(() => limit(null));
  const kept = [...pending, ...sends.slice(-20)].map(({ id }) => id).sort();
  expect(kept).toContain(oldest.id);
  await expect.poll(async () => (await listAll(phone.device)).map(({ id }) => id).sort()).toEqual(kept);
});

/** Repeats a request as the CLI does, until the hub itself has answered it. */
async function insist(request) {
  for (;;) {
    const reply = await request().catch(() => ({ status: 502 }));
    if (![502, 503].includes(reply.status)) return ok(reply);
    await sleep(50);
  }
}

test('under load, a killed replica and a restart of PostgreSQL lose nothing, double nothing and strand nobody', async () => {
  const [agent, person] = [agentOn(nginx), phoneOn(nginx)];
  const session = { id: 'load' };
  const acknowledged: string[] = [];
  let running = true;

  async function publish(kind, fields = {}) {
    const id = mintId(kind);
    await insist(() => agent.post('/api/events', { id, kind, message: id, session, ...fields }));
    acknowledged.push(id);
    return id;
  }
  async function labelOf(id) {
    for (;;) {
      const { state, answer } = await insist(() => agent.get(`/api/events/${id}/wait?timeout=50`));
      if (state !== 'pending') return answer.label;
    }
  }
  async function ask() {
    const id = await publish('ask', { options: ['Yes', 'No'] });
    const waiting = labelOf(id);
    return async () => {
      await insist(() => person.post(`/api/events/${id}/answer`, { choice: 0 }));
      expect(await waiting).toBe('Yes');
    };
  }
  const repeat = async (work) => {
    while (running) await work();
  };
  const moreOf = (count) => {
    const goal = acknowledged.length + count;
    return expect.poll(() => acknowledged.length, { timeout: 60_000 }).toBeGreaterThan(goal);
  };

  const parkedThroughout = await Promise.all(Array.from({ length: 12 }, ask));
  const load = Promise.all([
    ...Array.from({ length: 6 }, () => repeat(() => publish('send'))),
    ...Array.from({ length: 3 }, () => repeat(async () => (await ask())())),
  ]);
  try {
    await moreOf(100);
    await hubs[1].kill();
    await moreOf(100);
    await database.halt('immediate');
    await database.start();
    await moreOf(100);
  } finally {
    running = false;
  }
  await Promise.all([load, ...parkedThroughout.map((answer) => answer())]);

  const stored: string[] = [];
  for (let before = ''; before !== null; ) {
    const page = await insist(() => person.get(`/api/events?session=load&limit=200${before && `&before=${before}`}`));
    stored.push(...page.items.map(({ message }) => message));
    before = page.next;
  }
  expect(stored.sort()).toEqual(acknowledged.sort());
});

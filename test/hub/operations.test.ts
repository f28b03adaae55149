import { Validator } from '@seriousme/openapi-schema-validator';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventSchema } from '../../src/http/openapi/replies.ts';
import { routeTable } from '../../src/http/route-table.ts';
import { workers } from '../../src/store/schema/workers.ts';
import { ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';
import { freePort } from '../support/programs.ts';
import { type PushService, startPushService } from '../support/push-service.ts';
import { fillHistory } from '../support/sample-history.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;
let service: PushService;

beforeAll(async () => {
  service = await startPushService();
  hub = await startTestHub({ NOTIFY_PUSH_ORIGINS: service.origin });
  phone = await fillHistory(hub);
});
afterAll(() => Promise.all([hub.stop(), service.stop()]));

async function metrics() {
  const lines = (await ok(hub.admin.get('/metrics'))).split('\n').filter((line) => line.startsWith('notify_'));
  return Object.fromEntries(lines.map((line) => line.split(' ')).map(([name, value]) => [name, Number(value)]));
}

test('metrics count each event once, with deliveries, decisions and waits', async () => {
  const asks = 'notify_events_total{kind="ask",level="info"}';
  for (const scrape of await Promise.all([metrics(), metrics()])) {
    expect(scrape).toMatchObject({ [asks]: 1, notify_decisions_pending: 1, notify_waits_parked: 0 });
    expect(Object.keys(scrape)).toContainEqual(expect.stringContaining('notify_policy_held_total{rule='));
  }
  await service.enrol(hub, 'Tablet');
  const { id } = await hub.ask();
  const wait = hub.agent.get(`/api/events/${id}/wait`);
  await expect.poll(metrics).toMatchObject({
    [asks]: 2,
    'notify_deliveries_total{channel="webpush",outcome="accepted"}': 1,
    notify_decisions_pending: 2,
    notify_waits_parked: 1,
    notify_delivery_queue_length: 0,
    notify_delivery_queue_age_seconds: 0,
  });
  await ok(hub.agent.post(`/api/events/${id}/cancel`));
  await wait;
});

test('metrics show each worker until it is removed', async () => {
  const { store } = hub.parts();
  const status = { cursor: 0, online: false, lastSeenAt: Date.now(), queued: 3, version: '', compatible: true };
  const place = { address: `127.0.0.1:${await freePort()}`, fingerprint: 'a', secret: 'b', baseUrl: hub.url };
  await store.db.insert(workers).values({ id: 'wrk_1', name: 'gpu', addedAt: 0, setAside: [], ...status, ...place });
  store.signals.emit('workers');
  await expect
    .poll(metrics)
    .toMatchObject({ 'notify_worker_online{worker="gpu"}': 0, 'notify_worker_queued{worker="gpu"}': 3 });
  await ok(hub.admin.delete('/api/workers/gpu'));
  expect(Object.keys(await metrics()).join()).not.toContain('gpu');
});

test('the OpenAPI description is valid, and has every route with its request', async () => {
  const api = await ok(hub.anyone.get('/api/openapi.json'));
  expect(await new Validator().validate(api)).toEqual({ valid: true });
  expect(Object.values(api.paths).flatMap(Object.keys)).toHaveLength(routeTable.length);
  const { requestBody, security } = api.paths['/api/events'].post;
  expect(requestBody.content['application/json'].schema.properties.title.maxLength).toBe(250);
  expect(security).toEqual([{ agent: [] }]);
  expect(api.paths['/api/events/{id}/wait'].get.parameters.map(({ name }) => name)).toEqual(['id', 'timeout']);
});

test('events are as that description says', async () => {
  const { items } = await ok(phone.get('/api/events'));
  const whole = await Promise.all(items.map(({ id }) => ok(phone.get(`/api/events/${id}`))));
  expect(items.length).toBeGreaterThan(4);
  for (const event of [...items, ...whole]) expect(eventSchema.safeParse(event).error).toBeUndefined();
});

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { ok } from '../support/api.ts';
import { spawnHub } from '../support/hub-process.ts';
import { onServer } from '../support/on-server.ts';
import { startPushService } from '../support/push-service.ts';
import { deliveryOf } from '../support/receipts.ts';

/** How long the push service is broken. `OUTAGE_SECONDS=60` makes it the whole minute. */
const outageSeconds = Number(process.env.OUTAGE_SECONDS ?? 3);
const faults = {
  Hangs: 'hang',
  Resets: 'reset',
  Throttles: { status: 429, headers: { 'retry-after': '2' } },
  Errs: 500,
  Forbids: 403,
};

async function startWith(env: Record<string, string>, hubCount: number) {
  const service = await startPushService();
  const hubs = [];
  onTestFinished(() => Promise.all([service, ...hubs].map((part) => part.stop())));
  const settings = { NOTIFY_PUSH_ORIGINS: service.origin, NOTIFY_RATE_LIMIT: '0', ...env };
  while (hubs.length < hubCount) hubs.push(await spawnHub({ env: settings }));
  await ok(hubs[0].admin.patch('/api/settings/policy', { foldAfter: 0 }));
  return { service, hubs };
}

const missing = (phone, ids: string[]) => ids.filter((id) => !phone.ids().includes(id));

it('delivers every event after an outage and a kill in mid-send, keeps every subscription, and delays no other device', async () => {
  const { service, hubs } = await startWith({}, 1);
  const [hub] = hubs;
  const healthy = await service.enrol(hub, 'Healthy');
  const broken = [];
  for (const name of Object.keys(faults)) broken.push(await service.enrol(hub, name));
  for (const phone of broken) phone.fail(faults[phone.device.name]);

  const ids: string[] = [];
  async function publishFor(seconds: number) {
    for (let step = 0; step < seconds * 4; step++) {
      const session = { id: 'steady' };
      const { id } = await (step % 4 ? hub.send({ session }) : hub.ask({ session, timeoutSeconds: 900 }));
      ids.push(id);
      // Less than the deadline of a send that hangs, so this fails if it had to wait for one.
      await healthy.next(({ text }) => text.includes(id), 8000);
      await sleep(250);
    }
  }
  await publishFor(outageSeconds / 2);
  expect(broken[0].tries()).toBeGreaterThan(0);
  await hub.kill();
  await hub.start();
  await publishFor(outageSeconds / 2);
  expect(broken.flatMap((phone) => phone.ids()).filter((id) => ids.includes(id))).toEqual([]);

  for (const phone of broken) phone.fail();
  await expect
    .poll(() => broken.flatMap((phone) => missing(phone, ids)), { timeout: 60_000, interval: 200 })
    .toEqual([]);
  const healths = async () => (await ok(hub.admin.get('/api/destinations'))).items.map(({ health }) => health);
  await expect.poll(healths).toEqual(Array(6).fill('ok'));
  expect(hub.log()).not.toContain('/push/');
});

it('pushes each event once from two replicas, and one takes over the send that the other died in', async () => {
  const { service, hubs } = await startWith(await onServer(), 2);
  const phone = await service.enrol(hubs[0]);
  const sent = await Promise.all(Array.from({ length: 200 }, (_, n) => hubs[n % 2].send()));
  const ids = sent.map(({ id }) => id);
  await expect.poll(() => missing(phone, ids)).toEqual([]);
  for (const [n, event] of sent.entries()) {
    await expect.poll(() => deliveryOf(hubs[n % 2], event)).toMatchObject({ status: 'accepted' });
  }
  expect(phone.received).toHaveLength(200);

  await hubs[1].kill();
  phone.fail('hang', 1);
  const { id } = await hubs[0].send();
  await expect.poll(phone.tries).toBe(201);
  await hubs[0].kill();
  await hubs[1].start();
  await phone.next(({ text }) => text.includes(id), 40_000);
});

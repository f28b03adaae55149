import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine } from '../support/cli.ts';
import { bashCall, hookedSession } from '../support/hooks.ts';
import { spawnHub } from '../support/hub-process.ts';
import { type EnrolledPhone, type PushService, startPushService } from '../support/push-service.ts';
import { deliveryOf } from '../support/receipts.ts';
import { startSidecar } from '../support/sidecar.ts';

let service: PushService;
let hub: Awaited<ReturnType<typeof spawnHub>>;
let phone: EnrolledPhone;
beforeAll(async () => {
  service = await startPushService();
  hub = await spawnHub({ env: { NOTIFY_PUSH_ORIGINS: service.origin, NOTIFY_VAPID_SUBJECT: 'mailto:me@example.com' } });
  phone = await service.enrol(hub);
});
afterAll(() => Promise.all([hub.stop(), service.stop()]));

/** On a machine of its own, where nobody has typed. */
function newSession(env = { AI_AGENT_URL: hub.url, AI_AGENT_TOKEN: hub.token }) {
  const machine = createMachine(env);
  onTestFinished(machine.close);
  return { machine, ...hookedSession({ machine, phone: phone.device }) };
}

async function endTurnOf(minutes: number, before?: (session) => Promise<unknown>) {
  const session = newSession();
  await ok(hub.agent.post(`/api/sessions/${session.id}`, { at: Date.now() - minutes * 60_000, state: 'running' }));
  await before?.(session);
  await session.fire('Stop');
  return (await session.events())[0];
}

test('a long turn buzzes, and a short one only updates the inbox', async () => {
  expect((await phone.pushOf((await endTurnOf(3)).id)).text).toContain('Finished');
  const short = await endTurnOf(1);
  await expect
    .poll(() => deliveryOf(hub, short))
    .toMatchObject({ status: 'skipped', reason: 'the turn took under 120 s' });
});

test('a turn that sent --final buzzes once', async () => {
  let final = { id: '' };
  const last = await endTurnOf(3, async ({ machine, id }) => {
    final = await machine.json(['send', 'Shipped', '--final', '--session', id, '--json']);
  });
  await phone.pushOf(final.id);
  expect(last.id).toBe(final.id);
});

test('with --reply a long turn buzzes once, and not for the offer to reply', async () => {
  const session = newSession();
  await ok(hub.agent.post(`/api/sessions/${session.id}`, { at: Date.now() - 180_000, state: 'running' }));
  session.start('Stop', {}, { flags: ['--reply'] });
  const offer = await session.pending();
  await phone.pushOf((await session.events())[1].id);
  await expect.poll(async () => (await deliveryOf(hub, offer)).status).toBe('skipped');
});

test('just after a typed prompt a request waits 30 s', async () => {
  const session = newSession();
  await session.fire('UserPromptSubmit');
  session.start('PermissionRequest', bashCall('make'));
  const ask = await session.pending();
  expect(Date.parse((await deliveryOf(hub, ask)).dueAt) - Date.parse(ask.createdAt)).toBe(30_000);
});

test('any other request has a short grace: one settled in it is never pushed, and the rest show their command', async () => {
  const settled = newSession();
  const hook = settled.start('PermissionRequest', bashCall('ls'));
  const early = await settled.pending();
  await hook.stop();

  const session = newSession();
  session.start('PermissionRequest', bashCall('make deploy'));
  const ask = await session.pending();
  expect((await phone.pushOf(ask.id)).payload.notification.body).toContain('Allow Bash?\nmake deploy');
  await expect.poll(async () => (await deliveryOf(hub, ask)).status).toBe('accepted');
  expect(Date.parse((await deliveryOf(hub, ask)).at) - Date.parse(ask.createdAt)).toBeGreaterThanOrEqual(3000);
  await expect.poll(async () => (await deliveryOf(hub, early)).status).toBe('skipped');
  expect(phone.ids()).not.toContain(early.id);
});

test('on a worker whose hub is away a request does not wait, and the hub later hears only of the block', async () => {
  const session = newSession({});
  const { ticket } = await startSidecar(session.machine);
  expect(await session.fire('PermissionRequest', bashCall('make'))).toBeUndefined();
  await ok(hub.admin.post('/api/workers', { name: 'laptop', ticket }));
  await expect.poll(session.events).toMatchObject([{ code: 'session.blocked' }, { state: 'cancelled' }]);
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine, type Machine } from '../support/cli.ts';
import { spawnHub } from '../support/hub-process.ts';
import { freePort } from '../support/programs.ts';
import { type PushService, startPushService } from '../support/push-service.ts';
import { startSidecar } from '../support/sidecar.ts';

let hub: Awaited<ReturnType<typeof spawnHub>>;
let push: PushService;
let operator: Machine;
const elsewhere = createMachine();

beforeAll(async () => {
  push = await startPushService();
  hub = await spawnHub({ env: { NOTIFY_PUSH_ORIGINS: push.origin, NOTIFY_VAPID_SUBJECT: 'mailto:owner@example.com' } });
  operator = createMachine({ NOTIFY_HOME: hub.home });
});
afterAll(() => Promise.all([operator.close(), elsewhere.close(), hub.stop(), push.stop()]));

/** The findings by check and name. Whatever is not `ok` must say what to do. */
async function doctor(machine, args: string[] = [], env = {}) {
  const { code, stdout } = await machine.run(['doctor', '--json', ...args], { env });
  const report = JSON.parse(stdout);
  expect(code).toBe(report.ok ? 0 : 1);
  expect(report.findings.filter(({ status, fix }) => status !== 'ok' && !fix)).toEqual([]);
  return {
    code,
    ...Object.fromEntries(report.findings.map((found) => [[found.check, found.name].join(' ').trim(), found])),
  };
}

test('on a new hub it says that nothing reaches the owner, and how to get there', async () => {
  const { code, stdout } = await operator.run(['doctor']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ok +hub .*\nok +token .*\nok +version .*\nok +clock /);
  expect(stdout).toMatch(/WARN +address .*no https address.*\n +.*tailscale serve/);
  expect(stdout).toMatch(/FAIL +reach .*\n +.*notify pair/);
  expect(stdout).toContain('1 failed, 1 warning.');
});

test('with no hub there it names the address and the likely causes', async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  expect(await doctor(elsewhere, [], { AI_AGENT_URL: url })).toEqual({
    code: 1,
    hub: {
      check: 'hub',
      status: 'failed',
      detail: expect.stringContaining(url),
      fix: expect.stringContaining('notify serve'),
    },
  });
});

test('on another machine it checks the token, and says what it cannot see', async () => {
  const withToken = (AI_AGENT_TOKEN: string) => doctor(elsewhere, [], { AI_AGENT_URL: hub.url, AI_AGENT_TOKEN });
  expect(await withToken(hub.token)).toMatchObject({
    code: 0,
    token: { status: 'ok' },
    delivery: { status: 'skipped' },
  });
  expect((await withToken('tk_revoked')).token).toMatchObject({
    status: 'failed',
    fix: expect.stringContaining('notify token create'),
  });
  expect((await withToken(hub.adminToken)).token).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('admin'),
  });
});

test('it sends nothing unless asked to, and then follows a test to each device', async () => {
  const [pixel, tablet] = [await hub.pair('Pixel'), await hub.pair('Tablet'), await hub.pair('Laptop')];
  const [working, gone] = [push.subscribe(), push.subscribe()];
  await ok(pixel.post('/api/push/subscriptions', working.json));
  await ok(tablet.post('/api/push/subscriptions', gone.json));
  gone.fail(410);
  expect(await doctor(operator)).toMatchObject({
    code: 0,
    vapid: { status: 'ok' },
    'device Laptop': { status: 'warning', detail: 'push is off' },
  });
  expect(working.received).toEqual([]);

  const testing = doctor(operator, ['--test']);
  await ok(pixel.post(`/api/events/${(await working.next()).payload.notification.data.id}/shown`));
  expect(await testing).toMatchObject({
    code: 1,
    'test Pixel': { status: 'ok' },
    'device Pixel': { status: 'ok' },
    'test Tablet': { status: 'failed' },
    'device Tablet': { status: 'failed' },
    reach: { status: 'ok', detail: 'a question goes to Pixel' },
  });
});

test('it checks a worker from both ends', async () => {
  const sidecar = await startSidecar(elsewhere);
  expect((await doctor(elsewhere)).outbox).toMatchObject({
    status: 'failed',
    fix: expect.stringContaining('notify worker add'),
  });

  await ok(hub.admin.post('/api/workers', { name: 'gpu', ticket: sidecar.ticket }));
  await expect
    .poll(() => doctor(elsewhere))
    .toMatchObject({ code: 0, version: { status: 'ok' }, outbox: { status: 'ok' } });
  expect((await doctor(operator))['worker gpu'].status).toBe('ok');

  await sidecar.kill('SIGTERM');
  await expect
    .poll(async () => (await doctor(operator))['worker gpu'])
    .toMatchObject({ status: 'failed', detail: expect.stringContaining('offline') });
});

test('it names a public address that does not answer, and a contact that Apple refuses', async () => {
  const publicUrl = `https://127.0.0.1:${await freePort()}`;
  const other = await spawnHub({ env: { NOTIFY_PUBLIC_URL: publicUrl, NOTIFY_VAPID_SUBJECT: 'mailto:me@localhost' } });
  try {
    expect(await doctor(elsewhere, [], { NOTIFY_HOME: other.home })).toMatchObject({
      address: { status: 'failed', detail: expect.stringContaining(publicUrl) },
      vapid: { status: 'warning' },
    });
    expect(other.log()).toContain('Apple refuses pushes whose contact is mailto:me@localhost');
  } finally {
    await other.stop();
  }
});

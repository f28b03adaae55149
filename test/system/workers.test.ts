import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine, programPath } from '../support/cli.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { spawnHub } from '../support/hub-process.ts';
import { listAll } from '../support/list-events.ts';
import { onServer } from '../support/on-server.ts';
import { startSidecar, startWorker } from '../support/sidecar.ts';

/** Repeats a call until it succeeds. Any refusal but the ones given fails the test. */
async function insist(call, tolerated = [503]) {
  for (;;) {
    const reply = await call().catch(() => undefined);
    if (reply && !tolerated.includes(reply.status)) return ok(reply);
    await sleep(100);
  }
}

test.concurrent('1,000 events and their answers each arrive once, through network faults and kill -9', async ({
  expect,
  onTestFinished,
}) => {
  const hub = await spawnHub();
  const sidecar = await startSidecar(createMachine({ NOTIFY_TIMEOUT: '0.5' }));
  const proxy = await startFaultProxy(sidecar.ticket);
  onTestFinished(async () => void (await Promise.all([hub.stop(), sidecar.stop(), proxy.stop()])));
  const phone = await hub.pair();
  await ok(hub.admin.post('/api/workers', { name: 'laptop', ticket: proxy.ticket }));

  const [sessions, each] = [25, 40];
  const idOf = (session, at) => `ask_s${session}-n${at}-chaos`;
  const got = new Map();
  let progress = 0;
  async function work(session: number) {
    for (let at = 0; at < each; at++) {
      const id = idOf(session, at);
      const ask = { id, kind: 'ask', message: id, other: true, timeoutSeconds: 3600, session: { id: `s${session}` } };
      await insist(() => sidecar.agent.post('/api/events', ask));
      progress++;
    }
  }
  async function answerAndCollect(session: number) {
    for (let at = 0; at < each; at++) {
      const id = idOf(session, at);
      await insist(() => phone.post(`/api/events/${id}/answer`, { text: `for ${id}` }), [404, 503]);
      while (!got.get(id)) got.set(id, (await insist(() => sidecar.agent.get(`/api/events/${id}/wait`))).answer?.text);
      await insist(() => sidecar.agent.post(`/api/events/${id}/collected`));
      progress++;
    }
  }
  const faults = [
    () => sidecar.kill().then(() => sidecar.start()),
    () => proxy.reset(),
    () => proxy.halfOpen('hub'),
    async () => {
      proxy.stall();
      await sleep(randomInt(400));
      proxy.flow();
    },
    () => hub.kill().then(hub.start),
    async () => {
      proxy.halfOpen('sidecar');
      await sleep(randomInt(400));
      proxy.reset();
    },
  ];
  // Faults follow progress and not the clock, so that a slow machine meets as many as a fast one.
  async function disturb() {
    for (let round = 0; round < 24; round++) {
      const due = round * 80 + randomInt(80);
      while (progress < due) await sleep(5);
      await faults[round % faults.length]();
    }
  }
  const everySession = (job) => Array.from({ length: sessions }, (_, session) => job(session));
  await Promise.all([...everySession(work), ...everySession(answerAndCollect), disturb()]);
  await expect.poll(async () => (await sidecar.status()).queued, { timeout: 60_000 }).toBe(0);

  const asks = (await listAll(phone)).reverse().filter(({ kind }) => kind === 'ask');
  expect(asks).toHaveLength(1000);
  for (let session = 0; session < sessions; session++) {
    const own = asks.filter((ask) => ask.session.id === `s${session}`).map(({ id }) => id);
    expect(own).toEqual(Array.from({ length: each }, (_, at) => idOf(session, at)));
  }
  expect(asks.filter(({ id, receipt }) => got.get(id) !== `for ${id}` || !receipt.collectedAt)).toEqual([]);
  expect((await ok(hub.admin.get('/api/workers'))).items[0].setAside).toEqual([]);
});

test.concurrent('a link that goes silent without closing is replaced', async ({ expect, onTestFinished }) => {
  const hub = await spawnHub();
  const sidecar = await startSidecar(createMachine({ NOTIFY_TIMEOUT: undefined }));
  const proxy = await startFaultProxy(sidecar.ticket);
  onTestFinished(async () => void (await Promise.all([hub.stop(), sidecar.stop(), proxy.stop()])));
  await ok(hub.admin.post('/api/workers', { name: 'laptop', ticket: proxy.ticket }));
  proxy.halfOpen();
  const sent = await sidecar.machine.run(['send', 'Into the void', '--id', 'ntf_halfopen'], {
    env: { NOTIFY_TIMEOUT: '30' },
  });
  expect(sent).toMatchObject({ code: 0, stderr: expect.stringContaining('queued') });
  await expect
    .poll(async () => (await ok(hub.reader.get('/api/events'))).items, { timeout: 60_000, interval: 250 })
    .toMatchObject([{ id: 'ntf_halfopen' }]);
});

test.concurrent('one replica polls a worker at a time, and another takes over when it dies', async ({
  expect,
  onTestFinished,
}) => {
  const env = await onServer();
  const first = await spawnHub({ env });
  const sidecar = await startWorker(first);
  const second = await spawnHub({ env });
  onTestFinished(async () => void (await Promise.all([first.stop(), second.stop(), sidecar.stop()])));
  const phone = await second.pair();
  const roundTrip = async () => {
    const { id } = await ok(sidecar.agent.post('/api/events', { kind: 'ask', message: 'Go?', options: ['Yes', 'No'] }));
    await insist(() => phone.post(`/api/events/${id}/answer`, { choice: 0 }), [404]);
    return (await ok(sidecar.agent.get(`/api/events/${id}/wait`))).answer.label;
  };

  expect(await roundTrip()).toBe('Yes');
  await expect.poll(async () => (await ok(phone.get('/api/workers'))).items[0].online).toBe(true);
  expect(second.log()).not.toContain('a worker is online');
  await first.kill();
  expect(await roundTrip()).toBe('Yes');
  expect(second.log()).toContain('a worker is online');

  await first.start();
  await ok(first.admin.delete('/api/workers/laptop'));
  await expect.poll(async () => (await sidecar.status()).hubConnected).toBe(false);
});

test.skipIf(process.platform !== 'linux')(
  'the sidecar opens no outgoing connection, loads no database driver, and syncs before it says yes (needs strace, so Linux)',
  async () => {
    const hub = await spawnHub();
    onTestFinished(hub.stop);
    const phone = await hub.pair();
    const machine = createMachine();
    onTestFinished(machine.close);
    const trace = join(machine.root, 'trace');
    const calls = 'trace=connect,sendto,sendmsg,sendmmsg,accept4,openat,fdatasync,write,writev';
    // With -D the sidecar itself is our child, and strace ends with it.
    const line = ['-D', '-f', '-s', '200', '-e', calls, '-o', trace, process.execPath, programPath(), 'sidecar'];
    const sidecar = spawn('strace', [...line, '--port', '0', '--json'], { env: machine.env });
    onTestFinished(() => void sidecar.kill('SIGKILL'));
    await once(sidecar, 'spawn');
    const { ticket } = JSON.parse((await once(sidecar.stdout, 'data'))[0]);
    await machine.run(['send', 'While away']);
    await ok(hub.admin.post('/api/workers', { name: 'laptop', ticket }));
    writeFileSync(join(machine.cwd, 'plan.png'), 'a picture');
    const { id } = await machine.json(['ask', '--background', '--json', '--image', 'plan.png', 'Go?', 'Yes', 'No']);
    await ok(phone.post(`/api/events/${id}/answer`, { choice: 0 }));
    expect((await machine.run(['wait', id])).stdout).toBe('Yes\n');
    sidecar.kill('SIGTERM');
    await once(sidecar, 'exit');

    const traced = readFileSync(trace, 'utf8');
    expect(traced).toContain('accept4(');
    expect(traced.match(/^\d+ +(?:connect|send\w+)\(.*/gm)).toBeNull();
    expect(traced.match(/openat\(.*(?:pglite|postgres|drizzle).*/g)).toBeNull();
    const afterRecord = traced.slice(traced.search(/write\(.*type\\":\\"item/));
    expect(afterRecord.match(/fdatasync|HTTP\/1\.1 201/g).slice(0, 2)).toEqual(['fdatasync', 'HTTP/1.1 201']);
  },
);

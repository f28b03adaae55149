import { randomBytes } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine, type Machine } from '../support/cli.ts';
import { spawnHub } from '../support/hub-process.ts';
import { startSidecar, type TestSidecar } from '../support/sidecar.ts';

let hub: Awaited<ReturnType<typeof spawnHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;
let operator: Machine;

beforeAll(async () => {
  hub = await spawnHub();
  phone = await hub.pair();
  operator = createMachine({ NOTIFY_HOME: hub.home });
});

afterAll(async () => {
  await operator.close();
  await hub.stop();
});

async function loneSidecar(flags?: string[]) {
  const sidecar = await startSidecar(undefined, flags);
  onTestFinished(sidecar.stop);
  return sidecar;
}

test('a worker is added with one ticket, listed, used with no settings, and removed', async () => {
  const { machine, ticket, kill, status } = await loneSidecar();
  const queued = await machine.run(['send', 'Built', '--json']);
  expect(queued).toMatchObject({ code: 0, stderr: expect.stringContaining('queued') });
  expect((await machine.run(['sidecar', 'ticket'])).stdout).toBe(`${ticket}\n`);

  const added = await operator.run(['worker', 'add', 'mini', ticket]);
  expect(added).toMatchObject({ code: 0, stderr: expect.stringMatching(/Added the worker mini[\s\S]*loopback/) });
  await expect.poll(async () => (await phone.get(`/api/events/${JSON.parse(queued.stdout).id}`)).status).toBe(200);
  await expect.poll(async () => (await status()).queued).toBe(0);
  expect((await operator.run(['worker', 'list'])).stdout).toMatch(/mini +127\.0\.0\.1:\d+ +online +0 /);

  await kill();
  await expect
    .poll(async () => (await operator.run(['worker', 'list'])).stdout)
    .toMatch(/last seen[\s\S]*nothing listens/);
  const again = await operator.run(['worker', 'add', 'mini', '-'], { input: `${ticket}\r\n` });
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing listens there') });
  expect((await operator.run(['worker', 'add', 'mini', ticket.slice(0, -3)])).code).toBe(2);
  expect((await operator.run(['worker', 'remove', 'mini'])).code).toBe(0);
  expect(await operator.json(['worker', 'list', '--json'])).toEqual([]);
});

test("a queued form's link names no hub until one has connected, and then that one", async () => {
  const { machine, ticket, kill, start } = await loneSidecar();
  const form = () => machine.run(['form', '--title', 'Setup', '--fields', '[{"key": "name", "type": "text"}]']);
  expect(await form()).toMatchObject({
    stdout: expect.stringMatching(/^FORM_ID=(\w+)\n\/\?form=\1\n$/),
    stderr: expect.stringContaining('link lacks its address'),
  });
  await ok(hub.admin.post('/api/workers', { name: 'passing', ticket }));
  await ok(hub.admin.delete('/api/workers/passing'));
  await kill();
  await start();
  const { stdout, stderr } = await form();
  expect(stdout).toContain(`\n${hub.url}/?form=`);
  expect(stderr).not.toContain('link lacks');
});

test("on a worker, a command that needs the hub says to run it on the hub's machine", async () => {
  const { machine } = await loneSidecar();
  for (const args of [['worker', 'list'], ['pair'], ['watch']]) {
    expect(await machine.run(args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^notify \w+: this machine is a worker.* Run this on the hub's machine\.\n$/),
    });
  }
});

test('its first line and its queue are the same after kill -9, and its secrets are private', async () => {
  const { machine, outboxUrl, outboxToken, ticket, kill, start } = await loneSidecar();
  const { id } = await machine.json(['ask', '--background', '--json', 'Deploy?', 'Yes', 'No']);
  await kill();
  appendFileSync(join(machine.home, 'outbox', 'journal'), '1a2b3c4d {"type":"it');
  expect(await start()).toEqual({ outboxUrl, outboxToken, ticket });
  expect(await machine.json(['status', id, '--json'])).toMatchObject({ state: 'pending', receipt: { queued: true } });
  for (const name of ['sidecar.json', 'sidecar-identity.json', 'outbox/journal']) {
    expect(statSync(join(machine.home, name)).mode & 0o077).toBe(0);
  }
  const second = await machine.run(['sidecar', '--port', '0']);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
  expect(await kill('SIGTERM')).toMatchObject({ code: 0 });
});

test('an outbox of a newer version is refused, and nothing is written', async () => {
  const { machine, kill, start } = await loneSidecar();
  await machine.run(['send', 'Kept']);
  await kill();
  writeFileSync(join(machine.home, 'outbox', 'format'), '2\n');
  const times = () =>
    readdirSync(machine.home, { recursive: true }).map((name) => [
      name,
      statSync(join(machine.home, `${name}`)).mtimeMs,
    ]);
  const before = times();
  await expect(start()).rejects.toThrow(/exited with 1[\s\S]*newer version/);
  expect(times()).toEqual(before);
});

test('a disk that takes no more is a clear refusal, and leaves the outbox whole', async () => {
  const { machine, kill, start, status, log } = await loneSidecar();
  await kill();
  const cramped = machine.start([
    'sidecar',
    'exec',
    '--',
    '/bin/sh',
    '-c',
    'ulimit -f 16; exec notify sidecar --port 0',
  ]);
  onTestFinished(async () => void (await cramped.stop()));
  await expect.poll(() => cramped.stderr).toContain('is running');
  const refused = await machine.run(['send', 'x'.repeat(40_000)]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('disk is full') });
  expect((await machine.run(['send', 'A short one fits'])).code).toBe(0);
  await cramped.stop();
  await start();
  expect(await status()).toMatchObject({ queued: 1, setAside: 0 });
  expect(log()).toBe('');
});

test('the ticket has the advertised address, and stays out of a log', async () => {
  const { ticket, machine, kill } = await loneSidecar(['--advertise', 'laptop.example']);
  expect(ticket).toMatch(/@laptop\.example:\d+\//);
  await kill();
  const logged = machine.start(['sidecar', '--port', '0', '--advertise', '[fd00::1]:443']);
  await expect.poll(() => logged.stderr).toContain('notify sidecar ticket');
  expect(logged.stderr).toContain('[fd00::1]:443');
  expect(logged.stdout + logged.stderr).not.toContain('notify-worker:');
  expect((await machine.run(['sidecar', '--advertise', 'http://laptop/'])).code).toBe(2);
  expect((await machine.run(['sidecar', '--port', '70000'])).code).toBe(2);
});

test("an answer's file is on the worker before the hub goes away, and is collected only once it was read", async () => {
  const { machine, ticket, status } = await loneSidecar();
  const picture = randomBytes(300_000);
  writeFileSync(join(machine.cwd, 'plan.png'), picture);
  const fields = JSON.stringify([{ type: 'file', key: 'logs', label: 'Logs' }]);
  const { id } = await machine.json(['form', '--title', 'Logs', '--fields', fields, '--image', 'plan.png', '--json']);
  await ok(hub.admin.post('/api/workers', { name: 'files', ticket }));
  await expect.poll(async () => (await status()).queued).toBe(0);
  const { image } = await ok(phone.get(`/api/events/${id}`));
  expect(Buffer.from(await (await fetch(image)).arrayBuffer()).equals(picture)).toBe(true);

  const upload = randomBytes(2_000_000);
  await ok(phone.call('PUT', '/api/files/fil_fromthephone?name=crash.bin', upload));
  await ok(phone.post(`/api/events/${id}/answer`, { values: { logs: ['fil_fromthephone'] } }));
  const incoming = () => readdirSync(join(machine.home, 'outbox', 'incoming'));
  await expect.poll(incoming).toHaveLength(1);
  expect((await ok(phone.get(`/api/events/${id}`))).receipt.collectedAt).toBeUndefined();

  await hub.kill();
  const { logs } = await machine.json(['wait', id]);
  await hub.start();
  expect(readFileSync(logs[0].repoPath).equals(upload)).toBe(true);
  await expect.poll(async () => (await ok(phone.get(`/api/events/${id}`))).receipt.collectedAt).toBeDefined();
  await expect.poll(incoming).toEqual([]);
  expect(readdirSync(join(machine.home, 'outbox', 'outgoing'))).toEqual([]);
});

describe('sidecar exec', () => {
  let sidecar: TestSidecar;
  beforeAll(async () => {
    sidecar = await startSidecar();
  });
  afterAll(() => sidecar.stop());
  const shell = (line: string) => ['sidecar', 'exec', '--', '/bin/sh', '-c', line];

  test('gives the variables, a session of its own and notify on the PATH', async () => {
    const env = { PATH: '/nowhere', CLAUDE_CODE_SESSION_ID: 'the-parent' };
    const line = 'echo "$AI_AGENT_OUTBOX_URL $AI_AGENT_OUTBOX_TOKEN $CLAUDE_SESSION_ID"; notify-done --json Hello';
    const [variables, event] = (await sidecar.machine.run(shell(line), { env })).stdout.split('\n');
    const { session, message } = JSON.parse(event);
    expect(variables).toBe(`${sidecar.outboxUrl} ${sidecar.outboxToken} ${session.id}`);
    expect([message, session.id]).toEqual(['Hello', expect.stringMatching(/^[\da-f-]{36}$/)]);
  });

  test('passes the exit status and signals through', async () => {
    expect((await sidecar.machine.run(shell('exit 7'))).code).toBe(7);
    expect((await sidecar.machine.run(['sidecar', 'exec', '--', 'no-such-program'])).code).toBe(127);
    const running = sidecar.machine.start(shell('trap "exit 42" TERM; echo ready; while :; do sleep 0.05; done'));
    await expect.poll(() => running.stdout).toBe('ready\n');
    expect((await running.stop('SIGTERM')).code).toBe(42);
  });
});

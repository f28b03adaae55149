import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ok } from '../../support/api.ts';
import { type CliWorld, startCliWorld } from '../../support/cli-world.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world?.stop());

const run = (args: string[], options?) => world.machine.run(args, options);
const ask = (...more: string[]) => world.publish(['ask', '--background', 'Deploy?', 'Yes', 'No', ...more]);
const receiptOf = async (id: string) => (await world.seen(id)).receipt;

describe('send', () => {
  test('prints nothing, and the phone sees the text and who sent it', async () => {
    const env = { CLAUDE_CODE_SESSION_ID: 'first' };
    expect(await run(['send', '完了 🚀', '- "quoted" $(text)', '--type', 'warn'], { env })).toMatchObject({
      code: 0,
      stdout: '',
    });
    const event = await world.find(({ title }) => title === '完了 🚀');
    expect(event).toMatchObject({
      message: '- "quoted" $(text)',
      level: 'warning',
      project: 'shop',
      session: { id: 'first' },
    });
    expect(hostname()).toContain(event.host);
    expect(event.url).toContain('?session=first');
  });

  test('a repeat under one id is one event, and other content under it is refused', async () => {
    const [first, again] = [
      await world.publish(['send', 'Once', '--id', 'ntf_repeated']),
      await world.publish(['send', 'Once', '--id', 'ntf_repeated']),
    ];
    expect(again.seq).toBe(first.seq);
    expect(await run(['send', 'Twice', '--id', 'ntf_repeated'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('ntf_repeated'),
    });
  });

  test('--key replaces the earlier send, and --final finishes the session', async () => {
    await world.publish(['send', '1 of 2', '--key', 'job', '--session', 'keyed']);
    await world.publish(['send', '2 of 2', '--key', 'job', '--session', 'keyed', '--final']);
    const { items } = await ok(world.phone.get('/api/events?session=keyed'));
    expect(items.map(({ message }) => message)).toEqual(['2 of 2']);
    expect((await ok(world.phone.get('/api/sessions/keyed'))).state).toBe('finished');
  });

  test('a local --image reaches the phone', async () => {
    const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
    writeFileSync(join(world.machine.cwd, 'shot.png'), png);
    const { image } = await world.publish(['send', 'Look', '--image', 'shot.png']);
    const response = await fetch(new URL(image, `${world.hub.url}/`));
    expect(Buffer.from(await response.arrayBuffer())).toEqual(png);
  });

  test.each([
    [['send', '-'], 'a\0b', /NUL/],
    [['send', 'x'.repeat(251), 'Text'], '', /title.*250 characters/],
    [['send', 'x'.repeat(65_537)], '', /message.*64 KB/],
  ])('refused input exits 2 and names the cause (%#)', async (args, input, cause) => {
    expect(await run(args, { input })).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
  });
});

describe('ask and wait', () => {
  test('an inline ask names its id, then prints the label and reports it collected', async () => {
    const asking = world.machine.start(['Where?', 'Staging', 'Production'], { program: 'notify-ask' });
    await expect.poll(() => asking.stderr).toMatch(/notify wait ask_/);
    const [id] = /ask_[\w-]+/.exec(asking.stderr);
    await world.answer(id, { choice: 1, text: 'carefully' });
    expect(await asking.exited).toMatchObject({
      code: 0,
      stdout: 'Production\n',
      stderr: expect.stringContaining('carefully'),
    });
    await expect.poll(() => receiptOf(id)).toHaveProperty('collectedAt');
  });

  test('killing a wait cancels and consumes nothing', async () => {
    const { stdout } = await run(['ask', '--background', '--other', 'Which name?']);
    const [, id] = /^ASK_ID=(ask_\S+)\n$/.exec(stdout);
    const waiting = world.machine.start(['wait', id]);
    await waiting.stop('SIGKILL');
    await world.answer(id, { text: 'two\nlines' });
    expect((await receiptOf(id)).collectedAt).toBeUndefined();
    expect(await run(['wait', id])).toMatchObject({ code: 0, stdout: 'two\nlines\n' });
    expect(await world.machine.json(['wait', id, '--json'])).toMatchObject({
      id,
      state: 'answered',
      answer: { text: 'two\nlines' },
    });
  });

  test('an answer that could not be written out is not reported collected', async () => {
    const { id } = await ask();
    const waiting = world.machine.start(['wait', id]);
    waiting.child.stdout.destroy();
    await world.answer(id, { choice: 0 });
    expect((await waiting.exited).code).toBe(1);
    expect((await run(['status', id])).stdout).toMatch(/answered .* on Phone: Yes\n +uncollected/);
  });

  test('a short wait exits 4, says what to do next, and leaves the question pending', async () => {
    const { id } = await ask();
    expect(await run(['wait', id, '--timeout', '0.1'])).toMatchObject({
      code: 4,
      stdout: '',
      stderr: expect.stringContaining(`notify wait ${id}`),
    });
    expect((await world.seen(id)).state).toBe('pending');
  });

  test('an expired ask exits 3', async () => {
    expect(await run(['ask', 'Now?', 'Yes', 'No', '--timeout', '0.2'])).toMatchObject({
      code: 3,
      stdout: '',
      stderr: expect.stringContaining('expired'),
    });
  });

  test('a declined ask exits 3 with the reason, made safe for a terminal', async () => {
    const { id } = await ask();
    await ok(world.phone.post(`/api/events/${id}/cancel`, { reason: 'not\x1b[2J today' }));
    expect(await run(['wait', id])).toMatchObject({ code: 3, stderr: `${id} was declined: not\ufffd[2J today\n` });
  });

  test('cancel is repeatable, and fails after an answer', async () => {
    const [given, answered] = await Promise.all([ask(), ask()]);
    expect(await run(['cancel', given.id], { program: 'ask-form' })).toMatchObject({ code: 0, stdout: '' });
    expect((await run(['cancel', given.id])).code).toBe(0);
    expect((await run(['wait', given.id], { program: 'ask-form' })).code).toBe(3);
    await world.answer(answered.id, { choice: 0 });
    await run(['wait', answered.id]);
    expect(await run(['cancel', answered.id])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already answered'),
    });
  });

  test.each(['wait', 'status', 'cancel'])('%s of an unknown id exits 1', async (command) => {
    expect(await run([command, 'ask_unknown1'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('ask_unknown1'),
    });
  });

  test("a form's answers are one line of JSON", async () => {
    const { id } = await world.publish([
      'form',
      '--title',
      'Setup',
      '--fields',
      '[{"key":"name","label":"Name","type":"text"}]',
    ]);
    await world.answer(id, { values: { name: 'a\nb' } });
    expect(await run(['wait', id])).toMatchObject({ code: 0, stdout: '{"name":"a\\nb"}\n' });
  });
});

describe('ack and clear', () => {
  const env = { CODEX_THREAD_ID: 'attention' };

  test('a glance leaves a failure, engaging marks it seen, and neither touches a pending ask', async () => {
    const pending = await ask('--session', 'attention');
    const { id } = await world.publish(['send', 'Broken', '--type', 'error'], { env });
    expect((await run(['ack', '--level', 'glanced'], { env })).code).toBe(0);
    await world.publish(['send', 'Behind the glance in the queue'], { env });
    expect((await world.seen(id)).needsYou).toBe(true);
    await run(['ack'], { env });
    await expect.poll(async () => (await world.seen(id)).needsYou).toBe(false);
    expect((await world.seen(pending.id)).needsYou).toBe(true);
  });

  test("clear withdraws the session's notice", async () => {
    const { id } = await world.publish(['send', 'Done', '--final', '--session', 'cleared']);
    expect((await run(['clear', '--session', 'cleared'])).code).toBe(0);
    await expect.poll(() => world.seen(id)).toHaveProperty('clearedAt');
  });
});

describe('--action-cmd', () => {
  test("a tap runs its command once, in the caller's folder, and the command never leaves the machine", async () => {
    const args = [
      'send',
      'Ready',
      '--id',
      'ntf_buttons1',
      '--action-cmd',
      'Skip::echo no >> ran',
      '--action-cmd',
      'Merge::echo yes >> ran',
    ];
    const event = await world.publish(args);
    expect((await run(args)).stderr).toContain('this run holds none of its commands');
    expect(event).toMatchObject({ state: 'sent', options: ['Skip', 'Merge'] });
    await world.answer(event.id, { choice: 1 });
    await world.answer(event.id, { choice: 1 });
    expect((await world.phone.post(`/api/events/${event.id}/answer`, { choice: 0 })).status).toBe(409);
    expect((await world.find(({ code }) => code === 'action.finished')).message).toMatch(/Merge.*exit status 0/);
    expect(readFileSync(join(world.machine.cwd, 'ran'), 'utf8')).toBe('yes\n');
    expect(JSON.stringify(await ok(world.phone.get('/api/events')))).not.toContain('echo');
  });

  test('its outcome leaves a finished session finished', async () => {
    const { id } = await world.publish(['send', 'Done', '--final', '--session', 'over', '--action-cmd', 'Tidy::true']);
    await world.answer(id, { choice: 0 });
    await world.find(({ message }) => message.includes('“Tidy” finished'));
    expect((await ok(world.phone.get('/api/sessions/over'))).state).toBe('finished');
  });

  test('a failure reports its exit status, and its output stays here', async () => {
    const { id } = await world.publish(['send', 'Ready', '--action-cmd', 'Deploy::echo private; exit 7']);
    await world.answer(id, { choice: 0 });
    const { message, level } = await world.find(({ code }) => code === 'action.failed');
    expect([level, message]).toEqual(['critical', expect.stringContaining('exit status 7')]);
    expect(message).not.toMatch(/private(?!\/)/);
    expect(readFileSync(join(world.machine.home, 'actions', `${id}.log`), 'utf8')).toBe('private\n');
  });

  test('a tap after the waiter was killed runs nothing, and status says so', async () => {
    // The waiter inherits this, and so names itself before it starts.
    const [hook, pidFile] = ['name-waiter.cjs', 'waiter.pid'].map((name) => join(world.machine.root, name));
    const save = `require('node:fs').writeFileSync(${JSON.stringify(pidFile)}, String(process.pid))`;
    writeFileSync(hook, `if (process.argv[2] === 'action-waiter') ${save}`);
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(hook)}` };
    const { id } = await world.publish(['send', 'Ready', '--action-cmd', 'Merge::touch orphan'], { env });
    await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8')).toMatch(/^\d+$/);
    process.kill(Number(readFileSync(pidFile, 'utf8')), 'SIGKILL');

    await world.answer(id, { choice: 0 });
    await expect
      .poll(async () => (await run(['status', id])).stdout)
      .toMatch(/uncollected +no waiter has reported the tap/);
    expect((await world.seen(id)).receipt).not.toHaveProperty('collectedAt');
    expect(existsSync(join(world.machine.cwd, 'orphan'))).toBe(false);
  });

  test('cancel takes the buttons down, and a tap then runs nothing', async () => {
    const { id } = await world.publish(['send', 'Ready', '--action-cmd', 'Merge::touch late']);
    await run(['cancel', id]);
    await expect.poll(() => world.seen(id)).toHaveProperty('closedAt');
    expect((await world.phone.post(`/api/events/${id}/answer`, { choice: 0 })).status).toBe(409);
    expect(existsSync(join(world.machine.cwd, 'late'))).toBe(false);
  });
});

describe('run', () => {
  test('passes input, output and exit status through, and reports the failure without its arguments', async () => {
    const result = await run(['run', '--', 'sh', '-c', 'cat; echo problem >&2; exit 3', 'S3cret'], {
      input: 'typed\n',
    });
    expect(result).toMatchObject({ code: 3, stdout: 'typed\n', stderr: expect.stringMatching(/^problem\n/) });
    const event = await world.find(({ code }) => code === 'run.failed');
    expect(event).toMatchObject({
      title: 'sh',
      level: 'critical',
      message: expect.stringMatching(/exit status 3 after \d/),
    });
    await expect
      .poll(async () => (await ok(world.phone.get(`/api/sessions/${event.session.id}`))).state)
      .toBe('failed');
    const { items } = await ok(world.phone.get(`/api/events?session=${event.session.id}`));
    expect(items).toHaveLength(1);
    expect(JSON.stringify(items)).not.toContain('S3cret');
  });

  test('a bell needs attention until the command ends', async () => {
    const running = world.machine.start(['run', '--title', 'Migration', '--', 'sh', '-c', "printf '\\a'; read line"], {
      input: null,
    });
    const bell = await world.find(({ message }) => message.includes('Migration needs attention'));
    expect(bell.needsYou).toBe(true);
    running.child.stdin.end('go\n');
    expect((await running.exited).code).toBe(0);
    await world.find(({ message }) => message.startsWith('Migration finished'));
    expect((await world.seen(bell.id)).needsYou).toBe(false);
  });
});

test('a wait outlives a kill -9 of the hub', async () => {
  const { id } = await ask();
  const waiting = world.machine.start(['wait', id]);
  await world.hub.kill();
  await world.hub.start();
  await world.answer(id, { choice: 1 });
  expect(await waiting.exited).toMatchObject({ code: 0, stdout: 'No\n' });
});

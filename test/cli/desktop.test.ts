import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { type CliWorld, startCliWorld } from '../support/cli-world.ts';
import { startDesktop } from '../support/desktop.ts';
import { findProgram } from '../support/programs.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world?.stop());
beforeEach(({ skip }) => skip(process.platform !== 'linux', 'these use D-Bus, and the `script` of Linux'));

function watch(args: string[], options?) {
  const watching = world.machine.start(['watch', ...args], options);
  onTestFinished(async () => {
    await watching.stop();
    await ok(world.phone.post('/api/inbox/seen', { level: 'engaged' }));
  });
  return watching;
}

test('watch shows a backlog as one summary, then each event, through the real notify-send', async () => {
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  for (const level of ['info', 'critical', 'info'])
    await world.hub.send({ project: 'shop', message: `An old ${level}`, level });
  watch([], { env: desktop.env });
  await expect.poll(desktop.notices).toHaveLength(1);
  await world.hub.send({ project: '--help', message: `-u "a" 'b' $(c) <b>&\\n\x1b[2J 完了` });
  await expect.poll(desktop.notices).toEqual([
    { title: 'shop', body: 'An old critical\n3 notices, 1 needs you', urgency: 'CRITICAL' },
    { title: '--help', body: `-u "a" 'b' $(c) &lt;b&gt;&amp;\\n\ufffd[2J 完了`, urgency: 'NORMAL' },
  ]);
});

test("over SSH and tmux, watch uses the terminal's own sequence", async () => {
  const watching = watch([], {
    terminal: true,
    input: null,
    env: { SSH_TTY: '/dev/pts/9', TMUX: 'yes', DISPLAY: ':99' },
  });
  await world.hub.send({ project: 'shop', message: 'Done;\x1b\\\x07' });
  await expect
    .poll(() => watching.stdout)
    .toContain('\x1bPtmux;\x1b\x1b]777;notify;shop;Done,\ufffd\\\ufffd\x1b\x1b\\\x1b\\');
  watching.child.stdin.write('\x03');
  await watching.exited;
});

test('watch leaves out what the policy skips, and shows what it held when the hold ends', async () => {
  const watching = watch(['--notify=terminal'], { terminal: true, input: null });
  await ok(world.phone.patch('/api/settings/policy', { suppress: ['warning'] }));
  onTestFinished(() => ok(world.phone.patch('/api/settings/policy', { suppress: 'nothing' })));
  await world.hub.send({ message: 'Suppressed', level: 'warning' });
  const { createdAt } = await world.hub.send({ message: 'Delayed', delaySeconds: 0.8 });
  await expect.poll(() => watching.stdout).toContain('Delayed');
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(createdAt) + 800);
  expect(watching.stdout).not.toMatch(/Suppressed|notices/);
  watching.child.stdin.write('\x03');
  await watching.exited;
});

test('watch shows a decision that a pause held once the pause is ended', async () => {
  const setPolicy = (patch) => ok(world.phone.patch('/api/settings/policy', patch));
  await setPolicy({ paused: true });
  onTestFinished(() => setPolicy({ paused: false }));
  const { id } = await world.hub.ask({ message: 'Paused?' });
  onTestFinished(() => ok(world.hub.agent.post(`/api/events/${id}/cancel`)));
  const firstRead = async () =>
    (await ok(world.hub.admin.get('/api/tokens'))).items.find(({ name }) => name === 'paused').lastUsedAt;
  const reader = await world.hub.createAgent('paused', true);
  const env = { AI_AGENT_URL: world.hub.url, AI_AGENT_TOKEN: reader.token };
  const watching = watch(['--notify=terminal'], { terminal: true, input: null, env });
  await expect.poll(firstRead).toBeTruthy();
  expect(watching.stdout).not.toContain('Paused?');
  await setPolicy({ paused: false });
  await expect.poll(() => watching.stdout).toContain('Paused?');
  watching.child.stdin.write('\x03');
  await watching.exited;
});

test('watch --json streams each event once, through a restart of the hub', async () => {
  const watching = watch(['--json']);
  const messages = () =>
    watching.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).message);
  const { id } = await world.hub.ask({ message: 'Before' });
  await expect.poll(messages).toEqual(['Before']);
  await world.hub.kill();
  await world.hub.start();
  await world.answer(id, { choice: 0 });
  await world.hub.send({ message: 'After' });
  await expect.poll(messages).toEqual(['Before', 'After']);
});

test('watch --json ends quietly once its reader has gone', async () => {
  const watching = watch(['--json']);
  await world.hub.send({ message: 'Read' });
  await expect.poll(() => watching.stdout).toContain('Read');
  watching.child.stdout.destroy();
  await world.hub.send({ message: 'Unread' });
  expect(await watching.exited).toMatchObject({ code: 0, stderr: `Watching ${world.hub.url}\n` });
});

describe('run in a terminal', () => {
  test('the command keeps a terminal, its arguments and its exit status, and its bell is heard', async () => {
    const script = `test -t 0 -a -t 1 && printf '%s in %s\\a' "$0" "$SHELL"; read line; exit 5`;
    const running = world.machine.start(['run', '--notify=terminal', '--', 'sh', '-c', script, `it's $HOME`], {
      terminal: true,
      input: null,
      env: { SHELL: '/bin/bash' },
    });
    await world.find(({ message }) => message.includes('sh needs attention'));
    running.child.stdin.write('go\r');
    const { code, stdout } = await running.exited;
    expect([code, stdout]).toEqual([5, expect.stringContaining("it's $HOME in /bin/bash")]);
    expect(stdout).toContain('\x1b]777;notify;shop;sh failed with exit status 5');
  });

  test('SIGTERM reaches the command, and is not taken for success', async () => {
    const script = 'echo $(ps -o ppid= -p $PPID); exec sleep 60';
    const running = world.machine.start(['run', '--title', 'Stopped', '--', 'sh', '-c', script], {
      terminal: true,
      input: null,
    });
    await expect.poll(() => running.stdout).toMatch(/^\d+\s/);
    process.kill(Number(running.stdout), 'SIGTERM');
    expect((await running.exited).code).toBe(143);
    expect((await world.find(({ title }) => title === 'Stopped')).message).toContain('exit status 143');
  });

  test('a SIGTERM that comes before the command has started reaches it too', async () => {
    // The test's own terminal is a `script` too, which names no pid.
    const slowScript = `#!/bin/sh
      case "$*" in *'>&3'*) kill -TERM $PPID; sleep 0.5;; esac
      exec ${findProgram(['script'])} "$@"`;
    writeFileSync(join(world.machine.root, 'script'), slowScript, { mode: 0o755 });
    const env = { PATH: `${world.machine.root}:${world.machine.env.PATH}` };
    const running = world.machine.start(['run', '--title', 'Early', '--', 'sleep', '60'], {
      terminal: true,
      input: null,
      env,
    });
    expect((await running.exited).code).toBe(143);
    expect((await world.find(({ title }) => title === 'Early')).message).toContain('failed with exit status 143');
  });

  test('Ctrl-C stops the command, and raises no alarm', async () => {
    const running = world.machine.start(['run', '--title', 'Nap', '--', 'sh', '-c', 'echo started; exec sleep 60'], {
      terminal: true,
      input: null,
    });
    await expect.poll(() => running.stdout).toContain('started');
    running.child.stdin.write('\x03');
    expect((await running.exited).code).toBe(130);
    expect(await world.find(({ session }) => session?.title === 'Nap')).toMatchObject({ quiet: true, needsYou: false });
  });
});

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { programPath } from '../support/cli.ts';
import { type CliWorld, startCliWorld } from '../support/cli-world.ts';
import { bashCall, hookedSession } from '../support/hooks.ts';
import { lines } from '../support/transcripts.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world.stop());

const failure = (id: string, output = 'private output') => [
  lines.call(id, 'Bash', { command: 'private command' }),
  lines.result(id, output, true),
];

async function follow(...args) {
  const monitor = world.machine.start(['monitor', '--json', ...args]);
  onTestFinished(() => monitor.stop());
  await expect.poll(() => monitor.stderr).toContain('Following');
  const alerts = () =>
    monitor.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { monitor, alerts, kinds: () => alerts().map(({ alert }) => alert) };
}

test('only what happens after the start alerts', async () => {
  const session = hookedSession(world);
  session.write(lines.prompt('go'), ...failure('old'), lines.response({ output_tokens: 240_000 }), lines.turnEnd());
  const { kinds, alerts } = await follow(session.id, '--cost-alert', '5', '--stall', '0.2', '--long-turn', '0.2');
  session.write(lines.prompt('again'), ...failure('new'), lines.call('slow', 'Bash', {}));
  await expect.poll(kinds).toEqual(['error', 'stall', 'long']);
  session.write(
    lines.compaction(1000),
    lines.response({ input_tokens: 190_000, output_tokens: 160_000 }),
    lines.turnEnd(),
  );
  await expect.poll(() => kinds().slice(3)).toEqual(['compact', 'turn', 'ctx', 'cost']);
  expect(alerts().at(-1).text).toBe('cost passed about $10.00');
});

test('the board finds new, resumed and forked sessions, and links to their asks', async () => {
  const [resumed, forked] = [hookedSession(world), hookedSession(world)];
  utimesSync(resumed.write(...failure('old')), 1, 1);
  const { alerts } = await follow();
  resumed.write(lines.compaction(1000));
  forked.write(...failure('copied').map((line) => ({ ...line, timestamp: '2026-01-01T00:00:00Z' })), lines.turnEnd());
  const kindsOf = ({ id }) => alerts().flatMap(({ session, alert }) => (session.id === id ? [alert] : []));
  await expect.poll(() => [kindsOf(resumed), kindsOf(forked)]).toEqual([['compact'], ['turn']]);

  const hook = resumed.start('PermissionRequest', bashCall('npm test'));
  const { url } = await resumed.pending();
  await expect.poll(() => alerts().at(-1)).toMatchObject({ alert: 'ask', text: 'Bash: npm test', url });
  await hook.stop();
});

test('two monitors send one between them, of the chosen alerts, once a minute, with no conversation', async () => {
  const session = hookedSession(world);
  session.write(lines.prompt('go'));
  const both = await Promise.all([1, 2].map(() => follow(session.id, '--bell', '--push', '--alerts', 'error')));
  session.write(...failure('a'), ...failure('b'), lines.turnEnd());
  await expect.poll(() => both.map(({ kinds }) => kinds().length)).toEqual([3, 3]);
  const ends = await Promise.all(both.map(({ monitor }) => monitor.stop()));
  expect(
    ends
      .map(({ stderr }) => stderr)
      .join('')
      .split('\x07'),
  ).toHaveLength(2);
  const events = await session.events();
  expect(events).toMatchObject([{ code: 'monitor.error', message: 'error: Bash' }]);
  expect(JSON.stringify(events)).not.toContain('private');
});

test('it ends quietly when its reader has gone, and drops the notes of long-dead sessions', async () => {
  const stale = join(world.machine.home, 'agents', 'sessions', 'stale');
  mkdirSync(stale, { recursive: true });
  utimesSync(stale, 1, 1);
  const session = hookedSession(world);
  session.write(lines.prompt('go'));
  const { monitor } = await follow(session.id);
  monitor.child.stdout.destroy();
  session.write(lines.turnEnd());
  expect(await monitor.exited).toMatchObject({ code: 0, stderr: 'Following 1 session.\n' });
  expect(existsSync(stale)).toBe(false);
});

// Other systems show notices with other programs.
test.runIf(process.platform === 'linux')('a desktop notice names the session, and its title stays text', async () => {
  const session = hookedSession(world);
  session.write(lines.prompt('go'), lines.title('-x "a"\x1b]2;taken\x07'));
  const bin = join(world.machine.root, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'notify-send'), `#!/bin/sh\nprintf '%s\\n' "$@" > ${bin}/args\n`, { mode: 0o755 });
  writeFileSync(join(bin, 'args'), '');
  const env = { PATH: bin, DISPLAY: ':0' };
  const monitor = world.machine.start(['monitor', session.id, '--notify=system'], { env });
  onTestFinished(() => monitor.stop());
  await expect.poll(() => monitor.stderr).toContain('Following');
  session.write(lines.turnEnd());
  await expect
    .poll(() => readFileSync(join(bin, 'args'), 'utf8'))
    .toContain('--\nshop · -x "a"\ufffd]2;taken\ufffd\nyour turn\n');
  expect(monitor.stdout).toMatch(/^[\d:]{8} {2}shop · .* {2}✓ your turn\n$/);
});

test('in a terminal it is a board, where text stays text, ! shows the event, and focus holds alerts back', async () => {
  const { root, env } = world.machine;
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', join(root, 'tmux'), ...args], { env }).toString();
  const screen = () => tmux('capture-pane', '-p');
  const session = hookedSession(world);
  session.write(lines.title('Fix \x1b]2;taken\x07 it'), lines.response({ input_tokens: 100_000 }));
  const command = [process.execPath, programPath(), 'monitor', session.id, '--push'];
  tmux('new-session', '-d', '-x', '110', '-y', '20', ...command, ';', 'set', 'remain-on-exit', 'on');
  onTestFinished(() => void tmux('kill-server'));
  await expect.poll(screen).toMatch(/shop +Fix .\]2;taken. it +● working +50% +\$0\.50/);

  tmux('send-keys', '-l', '\x1b[I!');
  await expect.poll(screen).toContain('no alert yet');
  session.write(...failure('a', 'Exit code 7\x1b[2J'));
  await expect.poll(screen).toMatch(/1 error unseen.*✗ error: Bash/);
  tmux('send-keys', '-l', '\x1b[O!');
  await expect.poll(screen).toMatch(/private command\s+Exit code 7\\u001b\[2J/);

  session.write(lines.turnEnd());
  await expect.poll(session.codes).toEqual(['monitor.turn']);
  tmux('send-keys', 'q', 'q');
  await expect.poll(() => tmux('display', '-p', '#{pane_dead} #{alternate_on}')).toBe('1 0\n');
});

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createMachine } from '../support/cli.ts';
import { type CliWorld, startCliWorld } from '../support/cli-world.ts';
import { bashCall, hookedSession } from '../support/hooks.ts';
import { lines } from '../support/transcripts.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world.stop());

/** Another machine with its own notes and settings. */
function otherMachine(env = {}) {
  const machine = createMachine({ AI_AGENT_URL: world.hub.url, AI_AGENT_TOKEN: world.hub.token, ...env });
  onTestFinished(machine.close);
  return { machine, phone: world.phone };
}

describe('states', () => {
  test('turns that leave work running are one "finished", timed from the typed prompt', async () => {
    const session = hookedSession(world);
    await session.fire('UserPromptSubmit');
    const begunMs = Date.now();
    for (let turn = 0; turn < 3; turn++) {
      await session.fire('Stop', { background_tasks: [{ status: 'running', command: 'npm run build' }] });
      await session.fire('UserPromptSubmit', { source: 'system' });
    }
    expect(await session.codes()).toEqual([]);
    const ranMs = Date.now() - begunMs;
    await session.fire('Stop', { background_tasks: [] });
    expect(await session.codes()).toEqual(['session.finished']);
    expect((await session.events())[0].params.turnMs).toBeGreaterThanOrEqual(ranMs);
  });

  test('a background `notify wait` is waiting on the person, with no second notice', async () => {
    const session = hookedSession(world);
    const ask = await world.publish(['ask', '--background', '--session', session.id, 'Go?', 'Yes', 'No']);
    const waiting = { background_tasks: [{ status: 'running', command: `notify wait ${ask.id}` }] };
    await session.fire('Stop', waiting);
    expect([(await session.read()).state, (await session.events()).length]).toEqual(['blocked', 1]);
    await world.answer(ask.id, { choice: 0 });
    expect(await session.fire('Stop', waiting)).toBeUndefined();
  });

  test('a prompt never becomes the title, and leaves a known one in place', async () => {
    const session = hookedSession(world);
    const titleAfter = async (event, fields?) => {
      await session.fire(event, fields);
      return (await session.read()).title;
    };
    session.write(lines.prompt('private'));
    expect(await titleAfter('UserPromptSubmit', { prompt: 'private' })).toBeUndefined();
    session.write(lines.title('Fix the cart'));
    expect(await titleAfter('Stop')).toBe('Fix the cart');
    expect(await titleAfter('UserPromptSubmit', { prompt: 'private' })).toBe('Fix the cart');
    expect(await titleAfter('UserPromptSubmit', { prompt: 'private', session_title: 'Renamed' })).toBe('Renamed');
  });

  test('a failure stays one when the session then ends', async () => {
    const session = hookedSession(world);
    await session.fire('StopFailure', { error: 'rate_limit', error_details: 'private' });
    await session.fire('SessionEnd');
    expect(await session.events()).toMatchObject([{ message: 'Failed: rate limit', needsYou: true }]);
  });

  test('an interrupt ends the turn and asks for no attention', async () => {
    const session = hookedSession(world);
    await session.fire('UserPromptSubmit');
    await session.fire('Interrupt');
    const { state, attention } = await session.read();
    expect([state, attention]).toEqual(['finished', undefined]);
  });

  test.each([
    ['codex', 'UserPromptSubmit', 'PermissionRequest', 'PostToolUse', 'Stop'],
    ['gemini', 'BeforeAgent', 'Notification', 'AfterTool', 'AfterAgent'],
  ])('%s reports blocked and finished', async (agent, ...events) => {
    const session = hookedSession(world, agent);
    const states = [];
    for (const event of events) {
      const fields = { notification_type: 'ToolPermission', prompt: 'private', prompt_response: 'private' };
      expect(await session.fire(event, bashCall('private', fields))).toBeUndefined();
      states.push((await session.read()).state);
    }
    expect(states).toEqual(['running', 'blocked', 'running', 'finished']);
    expect(JSON.stringify(await session.events())).not.toContain('private');
  });

  test("Codex's notify program reports each turn once", async () => {
    const session = hookedSession(world);
    for (const turn of ['1', '1', '2']) {
      const event = { type: 'agent-turn-complete', 'thread-id': session.id, 'turn-id': turn };
      await world.machine.run(['hook', 'codex', JSON.stringify(event)], { input: null });
    }
    expect(await session.codes()).toEqual(['session.finished', 'session.finished']);
  });

  test('unknown events, and Cursor running these hooks, are ignored', async () => {
    const session = hookedSession(world);
    await Promise.all([session.fire('constructor'), session.fire('Stop', { cursor_version: '3' })]);
    expect((await session.read()).error.code).toBe('not_found');
  });
});

describe('advisories', () => {
  const advisoriesOf = async (session) => (await session.events()).filter(({ quiet }) => quiet).reverse();

  test('the context is warned of once at each level', async () => {
    const session = hookedSession(world);
    for (const input_tokens of [80_000, 85_000, 95_000]) {
      session.write(lines.title('Big job'), lines.response({ input_tokens }));
      await session.fire('Stop', { context_window: { context_window_size: 100_000 } });
    }
    expect(await advisoriesOf(session)).toMatchObject([
      { level: 'warning', message: 'Session "Big job": its context is 80% full.' },
      { level: 'critical', code: 'context.critical' },
    ]);
  });

  test('work left uncommitted is told once, and a commit restarts the count', async () => {
    const { machine, phone } = otherMachine();
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: machine.cwd, env: machine.env });
    git('init', '-q', '-b', 'main');
    writeFileSync(join(machine.cwd, 'new.txt'), '');
    mkdirSync(machine.home);
    writeFileSync(join(machine.home, 'agents.json'), '{"uncommittedTurns": 2}');
    const session = hookedSession({ machine, phone });
    await session.fire('Stop');
    git('commit', '-q', '--allow-empty', '-m', 'Start');
    await session.fire('Stop');
    expect(await advisoriesOf(session)).toEqual([]);
    await session.fire('Stop');
    await session.fire('Stop');
    expect(await advisoriesOf(session)).toMatchObject([{ code: 'session.uncommitted' }]);
  });

  test('a pull request and open tasks are told', async () => {
    const session = hookedSession(world);
    const link = 'https://github.com/example/shop/pull/12';
    const created = bashCall('gh pr create --fill', { tool_response: { stdout: `${link}\n` } });
    await Promise.all([
      session.fire('PostToolUse', created),
      session.fire('PostToolUse', created),
      ...['1', '2'].map((id) =>
        session.fire('PostToolUse', { tool_name: 'TaskCreate', tool_response: { task: { id } } }),
      ),
    ]);
    await session.fire('PostToolUse', { tool_name: 'TaskUpdate', tool_input: { taskId: '1', status: 'completed' } });
    await session.fire('SessionEnd');
    expect((await advisoriesOf(session)).filter(({ code }) => code.startsWith('tasks.'))).toMatchObject([
      { link, message: expect.stringContaining('#12') },
      { message: `Session ${session.id.slice(0, 8)} ended with 1 open task.` },
    ]);
  });
});

/** A session whose hub can be made to say nothing, or to hang up. */
async function sessionBehindDoor(mode: 'open' | 'silent' | 'shut') {
  const sockets = [];
  const server = createServer((socket) => {
    const hub = mode === 'open' ? [connect(Number(new URL(world.hub.url).port), '127.0.0.1')] : [];
    for (const one of [socket, ...hub]) sockets.push(one.on('error', () => {}));
    if (hub[0]) socket.pipe(hub[0]).pipe(socket);
    else if (mode === 'shut') socket.destroy();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  function set(next: typeof mode) {
    mode = next;
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => {
    server.close();
    set('shut');
  });
  const AI_AGENT_URL = `http://127.0.0.1:${server.address().port}`;
  const env = { AI_AGENT_URL, ...(mode === 'silent' && { NOTIFY_TIMEOUT: undefined }) };
  const other = otherMachine(env);
  return { session: hookedSession(other), door: { set }, home: other.machine.home };
}

describe('when things go wrong', () => {
  test.each([
    [['hook', 'claude'], 'private, and not JSON'],
    [['hook', 'claude'], 'null'],
    [['hook', 'claude', '--unknown'], '{}'],
    [['hook'], '{}'],
  ])('%j with %j exits 0 and decides nothing', async (args, input) => {
    const { code, stdout, stderr } = await world.machine.run(args, { input });
    expect([code, stdout]).toEqual([0, '']);
    expect(stderr).toMatch(/^notify hook: (?!.*private)/);
  });

  test('with the hub silent a hook decides nothing, and its notice arrives when the hub is back', async () => {
    const { session, door } = await sessionBehindDoor('silent');
    const { code, stdout, stderr } = await session.start('PermissionRequest', bashCall('make')).exited;
    expect([code, stdout]).toEqual([0, '']);
    expect(stderr).toContain('cannot reach the hub');
    door.set('open');
    await expect.poll(session.codes).toEqual(['session.blocked']);
  });

  test.each([
    ['a tool call', 'PostToolUse', bashCall('make'), 'running'],
    ['a prompt', 'UserPromptSubmit', {}, 'running'],
    ['an interrupt', 'Interrupt', {}, 'finished'],
  ])('a block that %s ended while the hub was away needs nobody once it is back', async (_, event, fields, state) => {
    const { session, door } = await sessionBehindDoor('open');
    await session.fire('Notification', { notification_type: 'elicitation_dialog' });
    door.set('shut');
    expect((await session.start(event, fields).exited).stderr).toContain('cannot reach the hub');
    door.set('open');
    await expect.poll(() => session.read().then((read) => [read.state, read.attention])).toEqual([state, undefined]);
  });

  test("an interrupt that reaches the hub late leaves the next turn's notice unseen", async () => {
    const { session, door, home } = await sessionBehindDoor('shut');
    const isRetrying = () => readdirSync(home, { recursive: true }).some((name) => name.includes('unsent-'));
    await session.start('Interrupt').exited;
    expect(isRetrying()).toBe(true);
    for (const event of ['UserPromptSubmit', 'Stop'])
      await session.fire(event, {}, { env: { AI_AGENT_URL: world.hub.url } });
    door.set('open');
    await expect.poll(isRetrying).toBe(false);
    expect((await session.events()).map(({ code, seenAt }) => [code, seenAt])).toEqual([
      ['session.finished', undefined],
    ]);
  });

  test('a faulty settings file is named, and the notice still goes', async () => {
    const { machine, phone } = otherMachine();
    mkdirSync(machine.home);
    writeFileSync(join(machine.home, 'agents.json'), '{"share": "no"}');
    const session = hookedSession({ machine, phone });
    const { stderr } = await session.start('Stop', { last_assistant_message: 'private' }).exited;
    expect(stderr).toContain('agents.json: "share" must be true or false');
    expect((await session.events()).map(({ code, shared }) => [code, shared])).toEqual([
      ['session.finished', undefined],
    ]);
  });
});

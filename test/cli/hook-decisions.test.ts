import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type CliWorld, startCliWorld } from '../support/cli-world.ts';
import { bashCall, hookedSession } from '../support/hooks.ts';
import { lines } from '../support/transcripts.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world.stop());

async function request(fields, event = 'PermissionRequest', options = {}) {
  const session = hookedSession(world);
  const hook = session.start(event, fields, options);
  const ask = await session.pending();
  async function answer(body) {
    await world.answer(ask.id, body);
    return session.replyOf(hook);
  }
  async function expectWithdrawn() {
    expect(await session.replyOf(hook)).toBeUndefined();
    expect((await world.seen(ask.id)).state).toBe('cancelled');
  }
  return { session, hook, ask, answer, expectWithdrawn };
}

describe('a permission', () => {
  test('is denied with the reason', async () => {
    const { answer } = await request(bashCall('git push --force'));
    const { decision } = await answer({ choice: 1, text: 'Not on "main"' });
    expect(decision).toEqual({ behavior: 'deny', message: 'Not on "main"', interrupt: false });
  });

  test('offers Always for a suggested rule, and shows that rule', async () => {
    const rules = [{ toolName: 'Bash', ruleContent: 'npm test:*' }];
    const rule = { type: 'addRules', rules, behavior: 'allow', destination: 'localSettings' };
    const permission_suggestions = [{ type: 'setMode', mode: 'bypassPermissions' }, rule];
    const { ask, answer } = await request(bashCall('npm test', { permission_suggestions }));
    expect(ask.detail.text).toBe('npm test\n\n# Always allows Bash(npm test:*) in this project');
    expect((await answer({ choice: 2 })).decision).toEqual({ behavior: 'allow', updatedPermissions: [rule] });
  });

  test('arriving twice is one ask, and the same command later is asked again', async () => {
    const session = hookedSession(world);
    const twins = [1, 2].map(() => session.start('PermissionRequest', bashCall('make')));
    const first = await session.pending();
    await session.fire('Notification', { notification_type: 'permission_prompt' });
    expect(await session.codes()).toEqual(['agent.permission']);
    await world.answer(first.id, { choice: 0 });
    expect((await Promise.race(twins.map(session.replyOf))).decision.behavior).toBe('allow');
    await Promise.all(twins.map((hook) => hook.stop()));

    const again = session.start('PermissionRequest', bashCall('make'));
    expect((await session.pending()).id).not.toBe(first.id);
    expect((await again.stop()).stdout).toBe('');
  });

  test('is withdrawn when its hook is signalled', async () => {
    const { hook, expectWithdrawn } = await request(bashCall('make'));
    await hook.stop('SIGTERM');
    await expectWithdrawn();
  });

  test('is withdrawn when its own tool has run, and not when another has', async () => {
    const { session, ask, expectWithdrawn } = await request(bashCall('make'));
    await session.fire('PostToolUse', bashCall('ls'));
    expect((await world.seen(ask.id)).state).toBe('pending');
    await session.fire('PostToolUse', bashCall('make'));
    await expectWithdrawn();
  });

  test('is withdrawn when the transcript shows a refusal in the terminal', async () => {
    const { session, expectWithdrawn } = await request(bashCall('make'));
    session.write(lines.call('a', 'Bash', { command: 'make' }), lines.result('a', "The user doesn't want to", true));
    await expectWithdrawn();
  });

  test("of a sub-agent has a short life, and outlasts the main thread's turn", async () => {
    const { session, ask, expectWithdrawn } = await request(bashCall('make', { agent_id: 'a1' }));
    expect(Date.parse(ask.expiresAt) - Date.parse(ask.createdAt)).toBe(60_000);
    await session.fire('Stop', { background_tasks: [{ type: 'subagent', status: 'running' }] });
    expect((await world.seen(ask.id)).state).toBe('pending');
    await session.fire('SessionEnd');
    await expectWithdrawn();
  });

  test('whose hook was killed is withdrawn at the next prompt', async () => {
    const { session, hook, ask } = await request(bashCall('make'));
    await hook.stop('SIGKILL');
    await session.fire('UserPromptSubmit');
    expect((await world.seen(ask.id)).state).toBe('cancelled');
  });

  test('that was just answered is not raised again by a late notification of its dialog', async () => {
    const { session, hook, ask } = await request(bashCall('make'));
    await world.answer(ask.id, { choice: 0 });
    await session.replyOf(hook);
    await session.fire('Notification', { notification_type: 'permission_prompt' });
    expect(await session.codes()).toEqual(['agent.permission']);
  });

  test('is never handed over later', async () => {
    const { session, hook, ask } = await request(bashCall('make'));
    await hook.stop('SIGKILL');
    await world.answer(ask.id, { choice: 0 });
    expect(await session.fire('Stop')).toBeUndefined();
  });

  test('decides nothing when the time runs out, and leaves the session blocked', async () => {
    const settings = join(world.hub.home, 'agents.json');
    writeFileSync(settings, '{"waitSeconds": 1.3}');
    onTestFinished(() => rmSync(settings));
    const session = hookedSession(world);
    expect(await session.fire('PermissionRequest', bashCall('make'))).toBeUndefined();
    expect(await session.read()).toMatchObject({ state: 'blocked', pendingDecisions: 0 });
    expect((await session.events()).find(({ kind }) => kind === 'ask').state).toBe('cancelled');
  });

  test('too large to show whole is left to the terminal', async () => {
    const session = hookedSession(world);
    const tool_input = { file_path: 'big.txt', content: 'x'.repeat(600_000) };
    expect(await session.fire('PermissionRequest', { tool_name: 'Write', tool_input })).toBeUndefined();
    expect(await session.events()).toMatchObject([{ code: 'session.blocked', message: 'Waiting for you: Write' }]);
  });
});

describe("Claude's own", () => {
  const question = (text: string, labels: string[], multiSelect = false) => ({
    question: text,
    header: text.slice(0, -1),
    multiSelect,
    options: labels.map((label) => ({ label, description: `About ${label}` })),
  });
  const asking = (...questions) => ({ tool_name: 'AskUserQuestion', tool_input: { questions } });

  test.each([
    [{ choice: 1 }, 'Blue'],
    [{ text: 'Neither: green' }, 'Neither: green'],
  ])('simple question is an ask, answered with %o', async (body, words) => {
    const input = asking(question('Colour?', ['Red', 'Blue']));
    const { ask, answer } = await request(input);
    expect(ask).toMatchObject({ kind: 'ask', message: 'Colour?', options: ['Red', 'Blue'] });
    const updatedInput = { ...input.tool_input, answers: { 'Colour?': words } };
    expect((await answer(body)).decision).toEqual({ behavior: 'allow', updatedInput });
  });

  test('several questions are a form', async () => {
    const { answer } = await request(asking(question('Size?', ['S', 'M']), question('Extras?', ['A', 'B', 'C'], true)));
    const { decision } = await answer({ values: { q1: 'M', q2: ['A', 'C', 'my own'] } });
    expect(decision.updatedInput.answers).toEqual({ 'Size?': 'M', 'Extras?': 'A, C, my own' });
  });

  test('plan is shown whole and approved', async () => {
    const tool_input = { plan: '# Plan\n\n1. Test', planFilePath: '/srv/plan.md' };
    const { ask, answer } = await request({ tool_name: 'ExitPlanMode', tool_input });
    expect(ask.detail).toEqual({ format: 'markdown', text: tool_input.plan });
    expect((await answer({ choice: 0 })).decision).toEqual({ behavior: 'allow', updatedInput: tool_input });
  });

  test('questions stay on the machine with --no-questions', async () => {
    const session = hookedSession(world);
    await session.fire('PermissionRequest', asking(question('Colour?', ['Red', 'Blue'])), {
      flags: ['--no-questions'],
    });
    expect(await session.codes()).toEqual(['session.blocked']);
    expect(JSON.stringify(await session.events())).not.toContain('Colour');
  });
});

describe('with --reply', () => {
  const finish = () => request({}, 'Stop', { flags: ['--reply'] });

  test('the agent goes on with the reply', async () => {
    const { session, answer } = await finish();
    expect((await answer({ text: 'Now add tests' })).additionalContext).toContain('Now add tests');
    expect((await session.read()).state).toBe('running');
  });

  test('typing in the terminal lets the turn end', async () => {
    const { session, expectWithdrawn } = await finish();
    session.write({ type: 'queue-operation', operation: 'enqueue', timestamp: new Date().toISOString() });
    await expectWithdrawn();
  });

  test('a script is not held up', async () => {
    const session = hookedSession(world);
    await session.fire('Stop', {}, { flags: ['--reply'], env: { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' } });
    expect(await session.codes()).toEqual(['session.finished']);
  });
});

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { handlers } from '../../cli/agents/hooks/handlers.ts';
import { parseHookInput } from '../../cli/agents/hooks/hook-input.ts';
import { HookSession } from '../../cli/agents/hooks/hook-session.ts';
import { HubLink } from '../../cli/agents/hooks/hub-link.ts';
import { readSettings } from '../../cli/agents/settings.ts';
import { CliError } from '../../cli/command.ts';
import { parseJson } from '../../src/contract/parse-json.ts';
import { reportSchema } from '../../src/contract/schemas/session.ts';
import { damagedJson, garbled, seeded } from '../support/fuzz.ts';
import { appendLines, lines } from '../support/transcripts.ts';

const home = mkdtempSync(join(tmpdir(), 'notify-hook-input-'));
const posted = [];

beforeAll(() => {
  vi.stubEnv('NOTIFY_HOME', home);
  // The requests are only noted. To the hook they have failed, so it waits for no answer.
  vi.spyOn(HubLink.prototype, 'attempt').mockResolvedValue(undefined);
  vi.spyOn(HubLink.prototype, 'post').mockImplementation(async (_path, body) => posted.push(body) > 0);
  // A hook that asks takes over the signals of its process.
  vi.spyOn(process, 'on').mockReturnThis();
});
afterAll(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

const common = {
  cwd: home,
  transcript_path: appendLines(join(home, 'one.jsonl'), lines.response({ input_tokens: 190_000 })),
  session_title: 'Fix the cart',
};
const call = (tool_name, tool_input, rest = {}) => ({ tool_name, tool_input, ...rest });
const rule = { type: 'addRules', behavior: 'allow', destination: 'session' };
const question = { question: 'Which?', header: 'Stack', options: [{ label: 'A', description: 'a', preview: 'b' }] };
const edit = { old_string: 'a', new_string: 'b' };

/** Nothing for input that is refused or ignored. */
function parse(text: string) {
  try {
    return parseHookInput(text);
  } catch (error) {
    expect(error).toBeInstanceOf(CliError);
    return undefined;
  }
}

test('any text is refused, or has a session and an event', () => {
  const notify = { type: 'agent-turn-complete', 'thread-id': 'one', 'turn-id': 'a', 'last-assistant-message': 'Done' };
  const whole = JSON.stringify({ session_id: 'one', hook_event_name: 'Stop' });
  const property = fc.property(fc.oneof(fc.json(), garbled(whole), damagedJson(notify)), (text) => {
    const input = parse(text);
    if (input) expect(input).toMatchObject({ session_id: expect.any(String), hook_event_name: expect.any(String) });
  });
  fc.assert(property, seeded(300));
});

test.each([
  ['claude', 'UserPromptSubmit', { prompt: 'Go', source: 'user' }],
  [
    'claude',
    'PermissionRequest',
    call(
      'Bash',
      { command: 'ls' },
      { permission_suggestions: [{ ...rule, rules: [{ toolName: 'a', ruleContent: 'b' }] }] },
    ),
  ],
  ['claude', 'PermissionRequest', call('MultiEdit', { file_path: 'a.ts', edits: [edit] }, { agent_id: 'a' })],
  ['claude', 'PermissionRequest', call('AskUserQuestion', { questions: [question] })],
  ['claude', 'PermissionRequest', call('ExitPlanMode', { plan: 'Do it' })],
  ['claude', 'PostToolUse', call('Bash', { command: 'gh pr create' }, { tool_response: { stdout: 'made' } })],
  ['claude', 'PostToolUse', call('TodoWrite', { todos: [{ status: 'pending' }] })],
  ['claude', 'PostToolUse', call('TaskCreate', {}, { tool_response: { task: { id: '1' } } })],
  ['claude', 'PostToolUse', call('TaskUpdate', { taskId: '1', status: 'completed' })],
  ['claude', 'Notification', { notification_type: 'elicitation_dialog' }],
  ['claude', 'Stop', { last_assistant_message: 'Done', model: 'm', context_window: { context_window_size: 9 } }],
  ['claude', 'Stop', { background_tasks: [{ status: 'running', command: 'notify wait a' }], session_crons: [] }],
  ['claude', 'StopFailure', { error: 'rate_limit' }],
  ['codex', 'PermissionRequest', call('shell', { command: ['ls'] }, { turn_id: 'a' })],
  ['gemini', 'AfterAgent', { prompt_response: 'Done' }],
])("%s's %s with any values is handled, in reports that the hub takes (%#)", async (agent, event, fields) => {
  const settings = { ...readSettings(), share: true };
  const property = fc.asyncProperty(damagedJson({ ...common, ...fields }), async (text) => {
    const input = parseHookInput(JSON.stringify({ ...JSON.parse(text), session_id: 'one', hook_event_name: event }));
    await expect(handlers[agent][event](new HookSession(agent, input, settings))).resolves.toBeUndefined();
    for (const report of posted.splice(0).filter((body) => 'at' in body)) {
      expect(reportSchema.safeParse(parseJson(JSON.stringify(report))).error).toBeUndefined();
    }
  });
  await fc.assert(property, seeded(60));
});

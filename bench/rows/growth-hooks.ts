import { equal, match } from 'node:assert/strict';
import { ok } from '../../test/support/api.ts';
import { appendLines, transcriptPath } from '../../test/support/transcripts.ts';
import { type Feature, measureGrowth } from '../growth/compare.ts';
import { many, words } from '../growth/inputs.ts';
import { newName, valuesFor, type World } from '../growth/world.ts';

interface Hooked {
  agent?: string;
  flags?: string[];
  /** The event's own fields, from the input. */
  fields?(input): object;
  /** The session's state afterwards. */
  state?: string;
  /** For a hook that waits: the phone gives this to its decision at once. */
  answer?(decision): object;
}

async function answerWhenAsked({ phone }: World, session: string, answer: Hooked['answer']): Promise<void> {
  for (let { cursor } = await ok(phone.get('/api/changes?timeout=0')), tries = 0; tries < 20; tries++) {
    const [asked] = (await ok(phone.get(`/api/events?session=${session}&state=pending`))).items;
    if (asked)
      return ok(phone.post(`/api/events/${asked.id}/answer`, answer(await ok(phone.get(`/api/events/${asked.id}`)))));
    ({ cursor } = await ok(phone.get(`/api/changes?after=${cursor}&timeout=1`)));
  }
  throw new Error('the hook asked nothing');
}

/** The event comes in the middle of a turn. A transcript has not been read before, which is the slow case. */
function hook(event: string, grows: Feature[1], hooked: Hooked = {}, name = ''): Feature {
  const { agent = 'claude', flags = [], fields, state = 'running', answer } = hooked;
  return [
    [agent, `\`${event}\``, ...flags, name].join(' ').trim(),
    grows,
    async (world, input) => {
      const { machine, phone } = world;
      const id = newName();
      const transcript = transcriptPath(machine.root, id);
      async function fire(name: string, more = {}): Promise<string> {
        const sent = { session_id: id, transcript_path: transcript, cwd: machine.cwd, hook_event_name: name, ...more };
        // A hook always exits 0, and complains on stderr.
        const { stdout, stderr } = await machine.run(['hook', agent, ...flags], { input: JSON.stringify(sent) });
        equal(stderr, '');
        return stdout;
      }
      if (!/^(?:SessionStart|UserPromptSubmit|BeforeAgent)$/.test(event))
        await fire(agent === 'gemini' ? 'BeforeAgent' : 'UserPromptSubmit');
      appendLines(transcript, ...(grows === 'transcript' ? input : []));
      const own = fields?.(input);
      return async () => {
        const [stdout] = await Promise.all([fire(event, own), answer && answerWhenAsked(world, id, answer)]);
        if (answer) match(stdout, /hookSpecificOutput/);
        else if (state) return async () => equal((await ok(phone.get(`/api/sessions/${id}`))).state, state);
      };
    },
  ];
}

const prompt = (prompt: string) => ({ prompt });
const result = (stdout: string) => ({
  tool_name: 'Bash',
  tool_input: { command: 'npm test' },
  tool_response: { stdout },
});
const lastWords = (text: string) => ({ last_assistant_message: text, prompt_response: text });
const write = (content: string) => ({ tool_name: 'Write', tool_input: { file_path: 'src/cart.ts', content } });
const plan = (plan: string) => ({ tool_name: 'ExitPlanMode', tool_input: { plan } });
const questions = ([{ options }]) => ({
  tool_name: 'AskUserQuestion',
  tool_input: { questions: many(2, () => ({ question: words(9), multiSelect: true, options })) },
});
const allow = () => ({ choice: 0 });
const notification = (type: string) => ({ fields: () => ({ notification_type: type }), state: 'blocked' });
const finished = { flags: ['--share'], fields: lastWords, state: 'finished' };

const features: Feature[] = [
  hook('SessionStart', 'transcript', { state: '' }),
  hook('UserPromptSubmit', 'transcript'),
  hook('PostToolUse', 'output', { fields: result }),
  hook('PostToolUseFailure', 'diff', { fields: write }),
  hook('Notification', 'transcript', notification('elicitation_dialog')),
  hook('PermissionRequest', 'diff', { fields: write, answer: allow }, 'until allowed'),
  hook('PermissionRequest', 'transcript', { fields: () => result(''), answer: allow }, 'until allowed'),
  hook('PermissionRequest', 'plan', { fields: plan, answer: allow }, 'until approved'),
  hook(
    'PermissionRequest',
    'options',
    { fields: questions, answer: (form) => ({ values: valuesFor(form.fields) }) },
    'until answered',
  ),
  hook('Stop', 'transcript', { state: 'finished' }),
  hook('Stop', 'message', finished),
  hook('Stop', 'transcript', { flags: ['--reply'], answer: allow }, 'until continued'),
  hook('StopFailure', 'transcript', { state: 'failed' }),
  hook('Interrupt', 'transcript', { state: 'finished' }),
  hook('SessionEnd', 'transcript', { state: 'finished' }),
  hook('UserPromptSubmit', 'message', { agent: 'codex', fields: prompt }),
  hook('PermissionRequest', 'diff', { agent: 'codex', fields: write, state: 'blocked' }),
  hook('PostToolUse', 'output', { agent: 'codex', fields: result }),
  hook('Stop', 'message', { agent: 'codex', ...finished }),
  hook('BeforeAgent', 'message', { agent: 'gemini', fields: prompt }),
  hook('Notification', 'events in the history', { agent: 'gemini', ...notification('ToolPermission') }),
  hook('AfterTool', 'output', { agent: 'gemini', fields: result }),
  hook('AfterAgent', 'message', { agent: 'gemini', ...finished }),
  hook('SessionEnd', 'events in the history', { agent: 'gemini', state: 'finished' }),
];

export const measure = () => measureGrowth('Hook', features);

import { usageError } from '../../command.ts';
import type { ToolInput } from '../tool-call.ts';

export const hookAgents = { claude: 'Claude Code', codex: 'Codex', gemini: 'Gemini CLI' } as const;
export type HookAgent = keyof typeof hookAgents;
export const hookAgentNames = Object.keys(hookAgents) as HookAgent[];

/** What `notify setup` sends through the command that it installed. */
export const testEventName = 'NotifySetupTest';

export interface BackgroundTask {
  status?: string;
  command?: string;
}

export interface Suggestion {
  type?: string;
  behavior?: string;
  destination?: string;
  rules?: { toolName?: string; ruleContent?: string }[];
}

/** The fields that are read here. The three agents name them alike, and each sends only some. */
export interface HookInput {
  session_id: string;
  hook_event_name: string;
  cwd?: string;
  transcript_path?: string;
  turn_id?: string;
  prompt_id?: string;
  /** Only inside a sub-agent. */
  agent_id?: string;
  model?: string;
  context_window?: { context_window_size?: number };
  session_title?: string;
  source?: string;
  prompt?: string;
  tool_name?: string;
  tool_input?: ToolInput;
  tool_response?: unknown;
  permission_suggestions?: Suggestion[];
  notification_type?: string;
  last_assistant_message?: string;
  prompt_response?: string;
  background_tasks?: BackgroundTask[];
  session_crons?: unknown[];
  error?: string;
}

/** Any other kind of value in one of these counts as left out, so that it costs no notice. */
const textFields = [
  'cwd',
  'transcript_path',
  'turn_id',
  'prompt_id',
  'agent_id',
  'model',
  'source',
  'prompt',
  'tool_name',
  'notification_type',
  'error',
];

/** Codex's `notify` setting passes this as an argument, at the end of a turn only. */
function fromCodexNotify(raw: Record<string, unknown>): Record<string, unknown> {
  return {
    hook_event_name: 'Stop',
    session_id: raw['thread-id'],
    turn_id: raw['turn-id'],
    cwd: raw.cwd,
    last_assistant_message: raw['last-assistant-message'],
  };
}

/** Nothing for Cursor, which also runs the hooks that it finds in Claude Code's settings. */
export function parseHookInput(text: string): HookInput | undefined {
  let raw: Record<string, unknown> | null;
  try {
    raw = JSON.parse(text);
  } catch {
    // The parser's own message would quote the input, which may hold a prompt.
    throw usageError('the input is not JSON. An agent runs this command; `notify setup AGENT` installs it.');
  }
  if (raw?.cursor_version) return undefined;
  if (raw?.type === 'agent-turn-complete') raw = fromCodexNotify(raw);
  for (const name of ['session_id', 'hook_event_name']) {
    if (typeof raw?.[name] !== 'string' || !raw[name]) throw usageError(`the input has no ${name}.`);
  }
  const usable = Object.entries(raw ?? {}).filter(([name, value]) =>
    textFields.includes(name) ? typeof value === 'string' : value !== null,
  );
  return Object.fromEntries(usable) as unknown as HookInput;
}

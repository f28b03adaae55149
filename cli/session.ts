import { hostname } from 'node:os';
import type { SessionRef } from '../src/contract/session.ts';
import { type Option, usageError } from './command.ts';
import { projectOf } from './project.ts';

/** Who is calling. */
export interface Caller {
  /** The agent's display name. */
  agent?: string;
  project?: string;
  host: string;
  /** Carries the other three as well. */
  session?: SessionRef;
}

/** What is known better than the environment knows it. */
export interface CallerHints {
  session?: string;
  project?: string;
  agent?: string;
  cwd?: string;
}

export const sessionOption = {
  type: 'string',
  value: 'ID',
  help: "The session (default: the calling agent's)",
} as const satisfies Option;

/** The variable that each agent sets for the commands that it runs. */
const agentMarks = {
  CLAUDE_CODE_SESSION_ID: 'Claude Code',
  CODEX_THREAD_ID: 'Codex',
  GEMINI_CLI: 'Gemini CLI',
  CURSOR_AGENT: 'Cursor',
  CLAUDECODE: 'Claude Code',
};

export function findCaller(hints: CallerHints = {}): Caller {
  const { env } = process;
  const id = hints.session || env.CLAUDE_CODE_SESSION_ID || env.CODEX_THREAD_ID || env.CLAUDE_SESSION_ID;
  const facts = {
    agent: hints.agent || env.NOTIFY_AGENT || Object.entries(agentMarks).find(([name]) => env[name])?.[1],
    project: hints.project || projectOf(hints.cwd),
    host: hostname().replace(/\.local$/, ''),
  };
  const background = env.NOTIFY_BACKGROUND === '1' || undefined;
  return id ? { ...facts, session: { id, ...facts, background } } : facts;
}

export function requireSessionId(flag: string | undefined): string {
  const id = findCaller({ session: flag }).session?.id;
  if (!id) throw usageError('no session is known here. Give --session ID, or run this from an agent.');
  return id;
}

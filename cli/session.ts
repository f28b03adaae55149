import { readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { SessionRef } from '../src/contract/session.ts';
import { type Option, usageError } from './command.ts';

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

/** The top folder of the git checkout or worktree that holds `folder`. Running git would double a send's time. */
export function findGitRoot(folder: string): string | undefined {
  if (statSync(join(folder, '.git'), { throwIfNoEntry: false })) return folder;
  return dirname(folder) === folder ? undefined : findGitRoot(dirname(folder));
}

/** A linked worktree goes by its repository's name. Its `.git` file reads `gitdir: REPO/.git/worktrees/NAME`. */
function repositoryName(root: string): string {
  const mark = join(root, '.git');
  const link = statSync(mark).isFile() ? readFileSync(mark, 'utf8') : '';
  const gitFolder = /^gitdir: (.+)[\\/]worktrees[\\/][^\\/]+$/.exec(link.trim())?.[1];
  if (!gitFolder) return basename(root);
  const path = resolve(root, gitFolder);
  return basename(path).startsWith('.') ? basename(dirname(path)) : basename(path, '.git');
}

/** Nothing in a folder that was deleted or cannot be read: that must not fail a send. */
function projectOf(cwd = '.'): string | undefined {
  try {
    const folder = resolve(cwd);
    const root = findGitRoot(folder);
    return (root ? repositoryName(root) : basename(folder)) || undefined;
  } catch {
    return undefined;
  }
}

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

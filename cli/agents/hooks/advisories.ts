import { existsSync } from 'node:fs';
import { agentRoutes } from '../../../src/contract/agent-routes.ts';
import type { PublishRequest } from '../../../src/contract/event.ts';
import { oneLine } from '../../format.ts';
import { findGitRoot } from '../../project.ts';
import { fingerprint } from '../fingerprint.ts';
import { contextPercent } from '../transcripts/context.ts';
import { amount, listOf, spelled } from '../untyped.ts';
import type { HookSession } from './hook-session.ts';

type Advisory = Pick<PublishRequest, 'level' | 'type' | 'params' | 'url' | 'ttlSeconds'> & { code: string };

/** For the inbox and the desktop, once for each session and `subject`. */
async function advise(session: HookSession, advisory: Advisory, subject = ''): Promise<void> {
  const key = fingerprint([session.input.session_id, advisory.code, subject]);
  if (!session.notes.claim(`told-${key}`)) return;
  const name = session.title ? `"${oneLine(session.title, 40)}"` : session.input.session_id.slice(0, 8);
  const params = { ...advisory.params, session: name };
  const draft = session.draft({ kind: 'send', ...advisory, params, quiet: true, dedupe: `${advisory.code}:${key}` });
  if (!(await session.link.deliver(agentRoutes.publish.path, draft))) session.notes.remove(`told-${key}`);
}

export async function warnOfContext(session: HookSession): Promise<void> {
  const { input, settings } = session;
  const { tally } = session.readTranscript();
  const told = amount(input.context_window?.context_window_size);
  // The monitor has no other way to learn it.
  if (told && told !== session.notes.read('window')) session.notes.write('window', told);
  const window = told || settings.contextWindow;
  const percent = tally && contextPercent(tally, window, input.model);
  if (!percent) return;
  const passed = (limit: number): boolean => limit > 0 && percent >= limit;
  const level = passed(settings.contextCriticalPercent) ? 'critical' : 'warning';
  if (level === 'warning' && !passed(settings.contextWarningPercent)) return;
  await advise(session, { code: `context.${level}`, level, params: { percent }, ttlSeconds: 7200 });
}

function readWorkTree(cwd: string): { head?: string; dirty: boolean } | undefined {
  const args = ['--no-optional-locks', '-c', 'core.fsmonitor=false', 'status', '--porcelain=v2', '--branch'];
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { status, stdout } = spawnSync('git', args, { cwd, encoding: 'utf8', timeout: 2000, maxBuffer: 16 << 20 });
  return status === 0 ? { head: /^# branch\.oid (.+)/m.exec(stdout)?.[1], dirty: /^[^#\n]/m.test(stdout) } : undefined;
}

/** Git is asked only at the first and the last turn of each count, to keep it off most turns' path. */
export async function warnOfUncommittedWork(session: HookSession): Promise<void> {
  const { input, settings, notes } = session;
  if (!settings.uncommittedTurns || !input.cwd || session.link.isAway) return;
  if (!existsSync(input.cwd) || !findGitRoot(input.cwd)) return;
  const count = notes.read<{ head?: string; turns: number; turn?: string }>('turns');
  const turn = input.prompt_id;
  if (turn && count?.turn === turn) return;
  const turns = (count?.turns ?? 0) + 1;
  if (count && turns < settings.uncommittedTurns) return notes.write('turns', { ...count, turns, turn });
  const tree = readWorkTree(input.cwd);
  notes.write('turns', { head: tree?.head, turns: 1, turn });
  if (tree?.dirty && turns >= settings.uncommittedTurns && tree.head === (count ?? tree).head) {
    await advise(session, { code: 'session.uncommitted', type: 'git', params: { turns } });
  }
}

const createsRequest = /\b(?:gh\s+pr|glab\s+mr)\s+(?:create|new)\b|create_(?:pull|merge)_request/;
const requestUrl = /https?:\/\/[\w.:-]{1,200}\/[\w./-]{1,400}?\/(pull|merge_requests)\/(\d+)/;

export async function announcePullRequest(session: HookSession): Promise<void> {
  const { tool_name: tool, tool_input: input, tool_response: response } = session.input;
  if (!createsRequest.test(spelled(tool === 'Bash' ? input?.command : tool))) return;
  const output = JSON.stringify(response ?? '');
  const [url, kind, number] = requestUrl.exec(output) ?? [];
  if (!url || output.includes('already exists')) return;
  const params = { number: `${kind === 'pull' ? '#' : '!'}${number}` };
  await advise(session, { code: 'tasks.pr_created', type: 'git', url, params }, url);
}

/** Keeps count of the session's task list. What the tasks say is not kept. */
export function trackTasks({ input, notes }: HookSession): void {
  const { tool_name: tool, tool_input: change = {}, tool_response: response } = input;
  if (tool === 'TodoWrite' && !input.agent_id) {
    const todos = listOf(change.todos as { status?: string }[]);
    notes.write('task-list', todos.filter(({ status }) => status !== 'completed').length);
  } else if (tool === 'TaskCreate') {
    const id = (response as { task?: { id?: string } } | undefined)?.task?.id;
    if (id) notes.claim(`task-${fingerprint(spelled(id))}`, 1);
  } else if (tool === 'TaskUpdate' && change.status) {
    const isClosed = change.status === 'completed' || change.status === 'deleted';
    notes.write(`task-${fingerprint(spelled(change.taskId))}`, isClosed ? 0 : 1);
  }
}

export async function warnOfOpenTasks(session: HookSession): Promise<void> {
  const open = [...session.notes.list<number>('task-').values()].reduce((sum, count) => sum + count, 0);
  if (open > 0) await advise(session, { code: 'tasks.session_abandoned', level: 'warning', params: { open } });
}

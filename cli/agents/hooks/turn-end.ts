import type { HubEvent } from '../../../src/contract/event.ts';
import { listOf } from '../untyped.ts';
import { warnOfContext, warnOfUncommittedWork } from './advisories.ts';
import { decide, withdrawAsks } from './decide.ts';
import { handOver, readOutstanding } from './hand-over.ts';
import type { BackgroundTask } from './hook-input.ts';
import type { HookSession } from './hook-session.ts';

const endedStatuses = ['completed', 'failed', 'killed', 'stopped', 'cancelled'];
const ownWait = /\b(?:notify|ask-form)(?:\.c?js)?["']?\s+wait\b/;

const isOwnWait = ({ command }: BackgroundTask): boolean => typeof command === 'string' && ownWait.test(command);

/** Holds the turn open until the person replies, types in the terminal, or lets the time run out. */
async function offerReply(session: HookSession): Promise<void> {
  const outcome = await decide(session, {
    // The turn's own notice does the buzzing, by the usual rules.
    content: {
      kind: 'ask',
      purpose: 'reply',
      code: 'agent.reply',
      params: {},
      options: ['Continue', 'Done'],
      other: true,
      quiet: true,
    },
    isSettledBy: (line, isNew) => isNew && line.type === 'queue-operation' && line.operation === 'enqueue',
    replyTo({ choice, text }) {
      const words = text || (choice === 0 ? 'Continue.' : undefined);
      return words ? { additionalContext: `The user replied through notify:\n${words}` } : undefined;
    },
  });
  if (outcome === 'replied') await session.state.startTurn();
}

/** `over`: nothing is left running or asked. `handed`: the agent was given answers, and goes on with them. */
async function reportEnd(session: HookSession): Promise<'over' | 'waiting' | 'handed'> {
  const { input } = session;
  const tasks = listOf(input.background_tasks).filter(({ status = '' }) => !endedStatuses.includes(status));
  const isWorking = tasks.some((task) => !isOwnWait(task)) || listOf(input.session_crons).length > 0;
  const isFinished = !isWorking && tasks.length === 0;
  if (isFinished && (await session.state.reportUnlessOutstanding('finished'))) return 'over';

  const outstanding = await readOutstanding(session);
  const hasWaiter = ({ id }: HubEvent): boolean => tasks.some((task) => isOwnWait(task) && task.command?.includes(id));
  const unwatched = outstanding.filter((event) => !hasWaiter(event));
  if (await handOver(session, unwatched)) return 'handed';
  // A decision of the session's own already shows it as blocked, and has had its push.
  const isAsking = outstanding.some((event) => event.state === 'pending' || hasWaiter(event));
  if (isFinished) await session.state.stop('finished', { quiet: isAsking || undefined });
  else if (isWorking || isAsking) await session.state.goOn('paused');
  else await session.state.stop('blocked');
  return isFinished && !isAsking ? 'over' : 'waiting';
}

/** Claude Code's Stop, which comes at the end of every turn, whether or not the work is done. */
export async function endTurn(session: HookSession): Promise<void> {
  // A sub-agent's request can outlast the turn, and a reply belongs to this very event, arriving twice.
  await withdrawAsks(session, ({ call, subagent }) => call !== undefined && !subagent);
  const end = await reportEnd(session);
  if (end === 'handed') return session.state.goOn();

  await warnOfContext(session);
  await warnOfUncommittedWork(session);
  // Nobody could type past the wait in `claude -p`, so a script would hang on it.
  const isInteractive = !process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk');
  if (session.settings.reply && end === 'over' && isInteractive) await offerReply(session);
}

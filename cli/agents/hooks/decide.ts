import { agentRoutes, pathOf } from '../../../src/contract/agent-routes.ts';
import type { Answer, HubEvent, PublishRequest } from '../../../src/contract/event.ts';
import { mintId } from '../../../src/contract/ids.ts';
import { markCollected, readEvent, waitUntilClosed } from '../../decision.ts';
import { pause } from '../../duration.ts';
import { printJson } from '../../output.ts';
import { publish } from '../../publish.ts';
import { stopSignal } from '../../stop-signal.ts';
import { fingerprint } from '../fingerprint.ts';
import { isWaitedFor, type OpenAsk } from '../session-notes.ts';
import type { Line } from '../transcripts/lines.ts';
import type { HookSession } from './hook-session.ts';
import { settleSeconds } from './state-reporter.ts';
import { watchTranscript } from './watch-transcript.ts';

export interface Decision extends Pick<OpenAsk, 'call' | 'summary'> {
  content: PublishRequest;
  /** Whether a transcript line shows that the person dealt with it in the terminal. */
  isSettledBy(line: Line, isNew: boolean): boolean;
  /** The hook's reply to the agent. Nothing decides nothing. */
  replyTo(answer: Answer): object | undefined;
}

/** `unasked`: the hub never had it. `unanswered`: it did, and the agent still waits. `settled`: the agent has moved on. */
export type Outcome = 'replied' | 'unasked' | 'unanswered' | 'settled';

const handledElsewhere = 'Handled in the terminal';
/** How long the other run of a hook gets to publish their ask. */
const twinPatienceMs = 5000;
/** The hook gives up this much before the ask would expire, so that it ends as withdrawn and not as missed. */
const giveUpEarlyMs = 1000;

/** Claude Code tells of a dialog once it has been up for 6 s, so a mention sooner after an ask's end is of that ask. */
const echoMs = 5000;

/** Whether the person has, or has just had, an ask for the dialog that the agent says is up. */
export function isDialogRelayed({ notes }: HookSession): boolean {
  return notes.openAsks().size > 0 || notes.ageMs('asked') < echoMs;
}

export async function cancelAsk(session: HookSession, id: string, reason = handledElsewhere): Promise<void> {
  await session.link.deliver(pathOf(agentRoutes.cancel.path, id), { reason });
}

/** Cancels the decisions of this session's hooks that `isOver` picks, and any whose hook has died. */
export async function withdrawAsks(session: HookSession, isOver: (ask: OpenAsk) => boolean): Promise<void> {
  for (const [name, ask] of session.notes.openAsks()) {
    if (!isOver(ask) && isWaitedFor(ask)) continue;
    session.notes.remove(name);
    await cancelAsk(session, ask.id);
  }
}

/**
 * A hook that is installed twice runs twice, and both runs must wait on one ask, whose id this returns. Only an ask
 * that is still pending is shared, so an earlier approval of the same command can never answer a new request.
 */
async function claimAsk(session: HookSession, name: string, mine: OpenAsk): Promise<string> {
  const { notes, link } = session;
  while (!notes.claim(name, mine)) {
    const theirs = notes.read<OpenAsk>(name);
    const isLive = !theirs || isWaitedFor(theirs);
    if (isLive && !theirs?.url && Date.now() - session.startedMs < twinPatienceMs) {
      await pause(20);
      continue;
    }
    if (theirs) {
      const event = isLive ? await link.attempt((client, options) => readEvent(client, theirs.id, options)) : undefined;
      if (event?.state === 'pending') return theirs.id;
      if (!event) await cancelAsk(session, theirs.id);
    }
    notes.write(name, mine);
    break;
  }
  return mine.id;
}

/** Resolves to the closed event, or to nothing if the wait was ended first. */
async function awaitClosing(
  session: HookSession,
  decision: Decision,
  { id, timeoutMs, over }: { id: string; timeoutMs: number; over: AbortController },
): Promise<HubEvent | undefined> {
  const stopWatching = watchTranscript(session, (line, isNew) => decision.isSettledBy(line, isNew) && over.abort());
  try {
    return await waitUntilClosed(session.link.client, id, { timeoutMs, signal: over.signal });
  } catch (error) {
    if (over.signal.aborted) return undefined;
    throw error;
  } finally {
    stopWatching();
    session.state.noteWaited();
  }
}

/** Puts a decision to the person and gives their answer to the agent. Its ask never outlives the wait. */
export async function decide(session: HookSession, decision: Decision): Promise<Outcome> {
  const { input, settings, link, notes } = session;
  const { content, call, summary } = decision;
  // A background sub-agent shows no dialog of its own until the hook returns.
  const timeoutSeconds = Math.min(settings.waitSeconds, input.agent_id ? settings.subagentWaitSeconds : Infinity);
  if (timeoutSeconds === 0) return 'unasked';

  const over = new AbortController();
  stopSignal(over);
  const name = `ask-${fingerprint([input.agent_id, input.tool_name, input.tool_input, content.purpose])}`;
  const mine = { id: mintId(content.kind), pid: process.pid, call, summary, subagent: input.agent_id };
  const id = await claimAsk(session, name, mine);
  const forget = (): void => {
    if (id === mine.id && notes.read<OpenAsk>(name)?.id === id) notes.remove(name);
  };

  if (id === mine.id) {
    const delaySeconds = content.quiet ? undefined : session.delaySeconds(settleSeconds);
    const draft = session.draft({ ...content, id, timeoutSeconds, delaySeconds, shared: session.shared });
    const published = await link.attempt((client, options) => publish(client, draft, options));
    if (!published || published.event.receipt.hubAway) {
      forget();
      // With no reply, the hub may have stored it all the same.
      if (published || link.isAway) await cancelAsk(session, id, 'The hub was away');
      return 'unasked';
    }
    if (notes.read(name)) notes.write(name, { ...mine, url: published.event.url });
  }

  const timeoutMs = Math.max(timeoutSeconds * 1000 - giveUpEarlyMs, timeoutSeconds * 250);
  const event = await awaitClosing(session, decision, { id, timeoutMs, over }).finally(forget);
  notes.write('asked', true);
  if (!event && id === mine.id) await cancelAsk(session, id, over.signal.aborted ? undefined : 'No answer in time');
  if (over.signal.aborted || event?.cancelled?.by === 'agent') return 'settled';
  if (!event?.answer) return 'unanswered';
  const reply = decision.replyTo(event.answer);
  if (reply) await printJson({ hookSpecificOutput: { hookEventName: input.hook_event_name, ...reply } });
  await markCollected(link.client, event);
  return reply ? 'replied' : 'unanswered';
}

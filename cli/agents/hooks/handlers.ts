import { printJson } from '../../output.ts';
import { publish } from '../../publish.ts';
import { pruneScratch } from '../scratch.ts';
import { callKey } from '../tool-call.ts';
import { announcePullRequest, trackTasks, warnOfOpenTasks } from './advisories.ts';
import { isDialogRelayed, withdrawAsks } from './decide.ts';
import { handOver, readOutstanding } from './hand-over.ts';
import type { HookAgent } from './hook-input.ts';
import type { HookSession } from './hook-session.ts';
import { relayPermission, toolLabel } from './permission.ts';
import { endTurn } from './turn-end.ts';

type Handler = (session: HookSession) => Promise<void>;

const blockingNotifications = [
  'permission_prompt',
  'elicitation_dialog',
  'elicitation_url_dialog',
  'agent_needs_input',
];
const unblockingNotifications = ['elicitation_complete', 'elicitation_response'];

const withdrawMainThread: Handler = (session) => withdrawAsks(session, ({ subagent }) => !subagent);

/** Returns whether the prompt starts a turn. */
function notePrompt(session: HookSession): boolean {
  const { source = 'user', prompt } = session.input;
  const isTyped = source === 'user' && !String(prompt).startsWith('<task-notification>');
  if (isTyped) session.noteTyping();
  // Being woken by its own background work continues the turn, which is timed from the person's prompt.
  return isTyped || !['paused', 'running'].includes(session.state.phase?.state ?? '');
}

function takePrompt(session: HookSession, startsTurn = notePrompt(session)): Promise<void> {
  return startsTurn ? session.state.startTurn() : session.state.goOn();
}

async function endToolCall(session: HookSession): Promise<void> {
  const { tool_name: tool, tool_input: input, agent_id: thread } = session.input;
  await withdrawAsks(
    session,
    ({ call, subagent }) => subagent === thread && call === callKey(String(tool), input ?? {}),
  );
  await session.state.noteProgress();
}

const claude: Record<string, Handler> = {
  async SessionStart(session) {
    await session.state.refresh();
    if (session.input.source !== 'compact') pruneScratch('sessions');
  },
  async UserPromptSubmit(session) {
    await withdrawMainThread(session);
    const startsTurn = notePrompt(session);
    if (startsTurn && (await session.state.reportUnlessOutstanding('running'))) return;
    const [outstanding] = await Promise.all([readOutstanding(session), takePrompt(session, startsTurn)]);
    await handOver(session, outstanding);
  },
  PermissionRequest: relayPermission,
  async PostToolUse(session) {
    trackTasks(session);
    await endToolCall(session);
    await announcePullRequest(session);
  },
  PostToolUseFailure: endToolCall,
  async Notification(session) {
    const type = String(session.input.notification_type);
    await withdrawAsks(session, () => false);
    // `permission_prompt` repeats a PermissionRequest, and `idle_prompt` a Stop.
    if (type === 'permission_prompt' && isDialogRelayed(session)) return;
    if (blockingNotifications.includes(type)) await session.state.stop('blocked');
    else if (unblockingNotifications.includes(type)) await session.state.goOn();
  },
  Stop: endTurn,
  async StopFailure(session) {
    await withdrawMainThread(session);
    // `error` is one of a few names. Its details may quote the request, so they stay here.
    const error = /^\w{1,64}$/.exec(String(session.input.error ?? ''))?.[0] ?? 'API error';
    await session.state.stop('failed', { params: { reason: error.replaceAll('_', ' ') } });
  },
  async Interrupt(session) {
    await withdrawMainThread(session);
    await session.state.endByHand();
  },
  async SessionEnd(session) {
    await withdrawAsks(session, () => true);
    await session.state.endByHand();
    await warnOfOpenTasks(session);
  },
};

/** Codex runs its hook before its own prompt, so waiting for an answer would hide that prompt. */
const codex: Record<string, Handler> = {
  UserPromptSubmit: takePrompt,
  PermissionRequest: (session) =>
    session.state.stop('blocked', { params: { reason: toolLabel(session.input.tool_name) } }),
  PostToolUse: (session) => session.state.noteProgress(),
  Stop: (session) => session.state.stop('finished'),
};

const gemini: Record<string, Handler> = {
  BeforeAgent: takePrompt,
  async Notification(session) {
    if (session.input.notification_type === 'ToolPermission') await session.state.stop('blocked');
  },
  AfterTool: (session) => session.state.noteProgress(),
  AfterAgent: (session) => session.state.stop('finished'),
  SessionEnd: (session) => session.state.endByHand(),
};

/** What each agent's hook events lead to. Any other event is ignored. */
export const handlers: Record<HookAgent, Record<string, Handler>> = { claude, codex, gemini };

/** Prints the stored event, for `notify setup` to report on. */
export async function sendTestEvent(session: HookSession): Promise<void> {
  const draft = session.draft({ kind: 'send', code: 'agent.connected', params: { agent: session.agentName } });
  const { event } = await publish(session.link.client, { ...draft, session: undefined, project: undefined });
  await printJson(event);
}

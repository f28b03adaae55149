import type { Answer, PublishRequest } from '../../../src/contract/event.ts';
import { fitsBytes, limits } from '../../../src/contract/limits.ts';
import { oneLine } from '../../format.ts';
import { maskSecrets } from '../mask-secrets.ts';
import { callKey, detailOf, planTool, questionTool, summaryOf, type ToolInput } from '../tool-call.ts';
import { blocksOf } from '../transcripts/lines.ts';
import { isText, listOf, spelled } from '../untyped.ts';
import { type Decision, decide } from './decide.ts';
import type { Suggestion } from './hook-input.ts';
import type { HookSession } from './hook-session.ts';
import { askQuestions } from './questions.ts';

/** An ask or form, and the `decision` that each answer to it means. */
export interface Request {
  content: PublishRequest;
  decisionOf(answer: Answer): object | undefined;
}

const ruleScopes: Record<string, string> = {
  session: 'for this session',
  localSettings: 'in this project',
  projectSettings: 'for everyone in this project',
  userSettings: 'in every project',
};

/** The hub's `choice` for each label. A push that has room for two buttons shows the first two. */
const [allow, deny, always] = [0, 1, 2];

export function toolLabel(tool: string | undefined): string {
  return oneLine(maskSecrets(String(tool ?? 'a tool')), 120);
}

function describeRules({ rules, destination }: Suggestion): string {
  const scope = spelled(destination);
  const names = listOf(rules).map(
    ({ toolName, ruleContent }) => spelled(toolName) + (ruleContent ? `(${spelled(ruleContent)})` : ''),
  );
  return oneLine(maskSecrets(`# Always allows ${names.join(', ')} ${ruleScopes[scope] ?? scope}`));
}

function askPermission(tool: string, input: ToolInput, suggestions: Suggestion[]): Request {
  const rules = suggestions.filter((s) => s.type === 'addRules' && s.behavior === 'allow' && listOf(s.rules).length);
  const detail = detailOf(tool, input);
  if (rules.length) detail.text += `\n\n${rules.map(describeRules).join('\n')}`;
  return {
    content: {
      kind: 'ask',
      purpose: 'permission',
      code: 'agent.permission',
      params: { tool: toolLabel(tool) },
      options: ['Allow', 'Deny', ...(rules.length ? ['Always'] : [])],
      reasonFor: deny,
      detail,
    },
    decisionOf({ choice, text }) {
      if (choice === allow) return { behavior: 'allow' };
      if (choice === always) return { behavior: 'allow', updatedPermissions: rules };
      return { behavior: 'deny', message: text || 'The user denied this request.', interrupt: false };
    },
  };
}

function askApproval(input: ToolInput): Request | undefined {
  if (!isText(input.plan)) return undefined;
  return {
    content: {
      kind: 'ask',
      purpose: 'plan',
      code: 'agent.plan',
      params: {},
      options: ['Approve', 'Keep planning'],
      reasonFor: deny,
      detail: { format: 'markdown', text: maskSecrets(input.plan) },
    },
    decisionOf({ choice, text }) {
      if (choice === allow) return { behavior: 'allow', updatedInput: input };
      return { behavior: 'deny', message: text || 'The user wants you to keep planning.', interrupt: false };
    },
  };
}

function requestOf({ input, settings }: HookSession, tool: string, toolInput: ToolInput): Request | undefined {
  if (tool === questionTool) return settings.questions ? askQuestions(toolInput) : undefined;
  if (tool === planTool) return settings.questions ? askApproval(toolInput) : undefined;
  return askPermission(tool, toolInput, listOf(input.permission_suggestions));
}

function resultWatcher(call: string): Decision['isSettledBy'] {
  const ids = new Set<string | undefined>();
  return (line, isNew) =>
    blocksOf(line.message?.content).some((block) => {
      if (block.type === 'tool_use' && callKey(spelled(block.name), block.input ?? {}) === call) ids.add(block.id);
      return isNew && block.type === 'tool_result' && ids.has(block.tool_use_id);
    });
}

/** Claude Code's PermissionRequest, which also carries its own questions and plans. */
export async function relayPermission(session: HookSession): Promise<void> {
  const tool = String(session.input.tool_name);
  const toolInput = session.input.tool_input ?? {};
  const params = { reason: toolLabel(tool) };
  const request = requestOf(session, tool, toolInput);
  // What cannot be shown whole is not offered for approval.
  if (!request || !fitsBytes(request.content.detail?.text ?? '', limits.detailBytes)) {
    return session.state.stop('blocked', { params });
  }
  const call = callKey(tool, toolInput);
  const outcome = await decide(session, {
    content: request.content,
    call,
    summary: summaryOf(tool, toolInput),
    isSettledBy: resultWatcher(call),
    replyTo(answer) {
      const decision = request.decisionOf(answer);
      return decision && { decision };
    },
  });
  // The dialog is still up in the terminal. If the ask was out, the phone has been buzzed for it already.
  if (outcome === 'unasked' || outcome === 'unanswered') {
    await session.state.stop('blocked', { params, quiet: outcome === 'unanswered' || undefined });
  }
}

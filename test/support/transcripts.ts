import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

let serial = 0;

const line = (type: string, rest: object) => ({
  type,
  uuid: `line-${++serial}`,
  timestamp: new Date().toISOString(),
  cwd: '/srv/shop',
  ...rest,
});

/** Lines as Claude Code writes them. The last argument of each overrides the line's own fields. */
export const lines = {
  prompt: (text: string, rest = {}) => line('user', { message: { role: 'user', content: text }, ...rest }),
  /** `message` may hold `id`, `model`, `content` and `stop_reason`. A million input tokens of its default model are $5. */
  response: (usage: object, message = {}, rest = {}) =>
    line('assistant', {
      message: { id: `msg_${++serial}`, model: 'claude-opus-4-5', content: [], usage, ...message },
      ...rest,
    }),
  closing: (text: string) =>
    lines.response({ output_tokens: 5 }, { content: [{ type: 'text', text }], stop_reason: 'end_turn' }),
  call: (id: string, name: string, input: object) =>
    lines.response({ output_tokens: 5 }, { content: [{ type: 'tool_use', id, name, input }], stop_reason: 'tool_use' }),
  result: (id: string, content: string, isError = false) =>
    line('user', { message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error: isError }] } }),
  turnEnd: (rest = {}) => line('system', { subtype: 'turn_duration', durationMs: 4000, ...rest }),
  compaction: (postTokens: number) =>
    line('system', { subtype: 'compact_boundary', compactMetadata: { preTokens: 180_000, postTokens } }),
  title: (aiTitle: string) => ({ type: 'ai-title', aiTitle }),
};

export function appendLines(path: string, ...added: object[]) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, added.map((one) => `${JSON.stringify(one)}\n`).join(''));
  return path;
}

/** Where Claude Code keeps a session of the user whose home is `home`. */
export function transcriptPath(home: string, sessionId: string) {
  return join(home, '.claude', 'projects', '-srv-shop', `${sessionId}.jsonl`);
}

export function subagentPath(transcript: string, ...names: string[]) {
  return join(transcript.replace(/\.jsonl$/, ''), 'subagents', ...names);
}

import type { EventContent } from '../../src/contract/event.ts';
import { fingerprint } from './fingerprint.ts';
import { maskCommand, maskSecrets } from './mask-secrets.ts';
import { spelled } from './untyped.ts';

export type ToolInput = Record<string, unknown>;
type Detail = NonNullable<EventContent['detail']>;

export const questionTool = 'AskUserQuestion';
export const planTool = 'ExitPlanMode';

/** Recognises a call in later events: a permission request has no call id, and answering adds to some inputs. */
export function callKey(tool: string, input: ToolInput): string {
  if (tool === planTool) return fingerprint([tool]);
  return fingerprint([tool, input.questions ?? input.command ?? input]);
}

function marked(sign: string, text: unknown): string[] {
  // Masked before the signs go on, since a secret can span lines.
  const lines = maskSecrets(spelled(text)).replace(/\n$/, '');
  return text ? lines.split('\n').map((line) => sign + line) : [];
}

function hunkOf(edit: ToolInput): string[] {
  const before = marked('', edit.old_string);
  const after = marked('', edit.new_string);
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  // Two secrets look the same once masked, and a change to one must still show as a change.
  if (head === before.length && head === after.length) head = 0;
  return [
    edit.replace_all ? '@@ every occurrence @@' : '@@',
    ...before.slice(0, head).map((line) => ` ${line}`),
    ...before.slice(head, before.length - tail).map((line) => `-${line}`),
    ...after.slice(head, after.length - tail).map((line) => `+${line}`),
    ...before.slice(before.length - tail).map((line) => ` ${line}`),
  ];
}

function diffOf(tool: string, input: ToolInput): string[] | undefined {
  const path = maskSecrets(String(input.file_path));
  if (tool === 'Write') return [`+++ ${path}`, '@@ the whole file @@', ...marked('+', input.content)];
  if (tool === 'Edit') return [`--- ${path}`, `+++ ${path}`, ...hunkOf(input)];
  if (tool !== 'MultiEdit' || !Array.isArray(input.edits) || input.edits.includes(null)) return undefined;
  return [`--- ${path}`, `+++ ${path}`, ...input.edits.flatMap(hunkOf)];
}

/** All that a call would do, with obvious secrets masked. */
export function detailOf(tool: string, input: ToolInput): Detail {
  if ((tool === 'Bash' || tool === 'PowerShell') && typeof input.command === 'string') {
    const warning = input.dangerouslyDisableSandbox ? '# Runs outside the sandbox\n' : '';
    return { format: 'shell', text: warning + maskCommand(input.command) };
  }
  const diff = typeof input.file_path === 'string' && diffOf(tool, input);
  if (diff) return { format: 'diff', text: diff.join('\n') };
  return { format: 'text', text: maskSecrets(JSON.stringify(input, null, 2)) };
}

/** One line for a terminal on this machine, such as `Bash: npm test`. */
export function summaryOf(tool: string, input: ToolInput): string {
  const subject = [input.command, input.file_path, input.url, input.pattern, input.query, input.description].find(
    (candidate) => typeof candidate === 'string',
  );
  return subject ? `${tool}: ${maskSecrets(subject.slice(0, 400)).replace(/\s+/g, ' ')}` : tool;
}

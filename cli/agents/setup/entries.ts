import { isDeepStrictEqual } from 'node:util';
import { note } from '../../output.ts';
import type { JsonDocument } from './json-document.ts';
import type { Launcher } from './launcher.ts';

export interface Handler {
  type: 'command';
  command?: string;
  args?: string[];
  name?: string;
  timeout: number;
  async?: boolean;
}

export type HookTable = Record<string, Handler>;

export const serverName = 'notify';

export function lineOf(entry: unknown): string {
  const { command, args } = (entry ?? {}) as { command?: unknown; args?: unknown };
  return [command, args ?? []].flat().join(' ');
}

/** Also one from an earlier home or written by hand, which would otherwise run beside ours. Never part of a script. */
function runs(entry: unknown, subcommand: string): boolean {
  const line = lineOf(entry).replace(/\\'|'[^']*'|"[^"]*"/g, (quoted) => quoted.replace(/['";&|]/g, ''));
  const ours = new RegExp(String.raw`(?:^|[/\\ ])notify(?:-(?:claude|codex|gemini|hub)|\.cjs)? ${subcommand}$`);
  return ours.test(line) && !/[;&|]/.test(line);
}

/** Leaves `hooks` with exactly the wanted handlers of ours, and everyone else's as they were. */
export function setHooks(document: JsonDocument, agent: string, wanted: HookTable): void {
  document.expect(['hooks'], 'object');
  for (const event of new Set([...Object.keys(wanted), ...Object.keys(document.get(['hooks']) ?? {})])) {
    const path = ['hooks', event];
    const handler = wanted[event];
    if (handler) document.expect(path, 'array');
    const groups = document.get<{ hooks?: unknown[]; matcher?: string }[]>(path);
    let isInstalled = false;
    for (const [index, group] of [...(Array.isArray(groups) ? groups : []).entries()].reverse()) {
      const handlers = Array.isArray(group?.hooks) ? group.hooks : [];
      let left = handlers.length;
      for (const [at, found] of [...handlers.entries()].reverse()) {
        if (!runs(found, `hook ${agent}`)) continue;
        if (!isInstalled && !group.matcher && isDeepStrictEqual(found, handler)) isInstalled = true;
        else document.remove(--left === 0 ? [...path, index] : [...path, index, 'hooks', at]);
      }
    }
    if (handler && !isInstalled) document.set([...path, -1], { hooks: [handler] });
  }
}

/** Says so, when another server has our name. */
export function isForeignServer(file: string, found: unknown): boolean {
  if (!found || runs(found, 'mcp')) return false;
  note(`${file} has an MCP server named ${serverName} that setup did not add. It is left as it is.`);
  return true;
}

export function setMcpServer(document: JsonDocument, program: Launcher['program'] | undefined): void {
  const path = ['mcpServers', serverName];
  document.expect(['mcpServers'], 'object');
  const found = document.get<object>(path);
  if (isForeignServer(document.file, found)) return;
  if (program) document.set(path, { ...found, ...program });
  else document.remove(path);
}

/** Adds the wanted deny rules, and removes those that an earlier run added and that are no longer wanted. */
export function setDenyRules(document: JsonDocument, wanted: string[], addedBefore: string[]): string[] {
  const path = ['permissions', 'deny'];
  if (wanted.length + addedBefore.length === 0) return [];
  document.expect(['permissions'], 'object');
  document.expect(path, 'array');
  const present = document.get<string[]>(path) ?? [];
  for (const [index, rule] of [...present.entries()].reverse()) {
    if (addedBefore.includes(rule) && !wanted.includes(rule)) document.remove([...path, index]);
  }
  for (const rule of wanted) if (!present.includes(rule)) document.set([...path, -1], rule);
  return wanted.filter((rule) => addedBefore.includes(rule) || !present.includes(rule));
}

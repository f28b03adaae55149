import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { CliError } from '../../command.ts';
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

const serverName = 'notify';

function lineOf(entry: unknown): string {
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

function leaveForeignServer(file: string): void {
  note(`${file} has an MCP server named ${serverName} that setup did not add. It is left as it is.`);
}

export function setMcpServer(document: JsonDocument, program: Launcher['program'] | undefined): void {
  const path = ['mcpServers', serverName];
  document.expect(['mcpServers'], 'object');
  const found = document.get<object>(path);
  if (found && !runs(found, 'mcp')) leaveForeignServer(document.file);
  else if (program) document.set(path, { ...found, ...program });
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

function parseToml(file: string, text: string, advice: string): { mcp_servers?: Record<string, unknown> } {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    const { line, message } = error as Error & { line?: number };
    throw new CliError(`${file}: line ${line}: ${message.split('\n')[0]}. Nothing was changed; ${advice}.`);
  }
}

/** The table, with any of its own below it, up to the comments and blank lines that lead into the next. */
const serverTables =
  /^\[mcp_servers\.notify(?:\.[^\]\n]+)?\].*(?:\r?\n(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#[].*)*(?:\r?\n)?/gm;

/** Edits the text, since writing the parsed file out again would lose its comments. */
export function withTomlServer(file: string, text: string, program: Launcher['program'] | undefined): string {
  const found = parseToml(file, text, 'correct the file and run this again').mcp_servers?.[serverName];
  if (found && !runs(found, 'mcp')) {
    leaveForeignServer(file);
    return text;
  }
  if (lineOf(found) === lineOf(program)) return text;
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const rest = found ? text.replace(serverTables, '').replace(/(\r?\n)(?:\r?\n)+$/, '$1') : text;
  const table = program ? stringify({ mcp_servers: { [serverName]: { ...(found as object), ...program } } }) : '';
  const gap = rest && table ? eol.repeat(rest.endsWith('\n') ? 1 : 2) : '';
  const edited = rest + gap + (table && `${table.trim()}\n`.replaceAll('\n', eol));
  const advice = `write mcp_servers as [mcp_servers.NAME] tables and run this again`;
  if (lineOf(parseToml(file, edited, advice).mcp_servers?.[serverName]) === lineOf(program)) return edited;
  throw new CliError(`${file}: its MCP server ${serverName} cannot be edited. Nothing was changed; ${advice}.`);
}

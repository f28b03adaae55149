import { parse, stringify } from 'smol-toml';
import { CliError } from '../../command.ts';
import { isForeignServer, lineOf, serverName } from './entries.ts';
import type { Launcher } from './launcher.ts';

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
  if (isForeignServer(file, found) || lineOf(found) === lineOf(program)) return text;
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const rest = found ? text.replace(serverTables, '').replace(/(\r?\n)(?:\r?\n)+$/, '$1') : text;
  const table = program ? stringify({ mcp_servers: { [serverName]: { ...(found as object), ...program } } }) : '';
  const gap = rest && table ? eol.repeat(rest.endsWith('\n') ? 1 : 2) : '';
  const edited = rest + gap + (table && `${table.trim()}\n`.replaceAll('\n', eol));
  const advice = `write mcp_servers as [mcp_servers.NAME] tables and run this again`;
  if (lineOf(parseToml(file, edited, advice).mcp_servers?.[serverName]) === lineOf(program)) return edited;
  throw new CliError(`${file}: its MCP server ${serverName} cannot be edited. Nothing was changed; ${advice}.`);
}

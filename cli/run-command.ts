import { parseArgs } from 'node:util';
import { ApiError } from '../src/contract/errors.ts';
import { CliError, type Command, type ExitCode, exitCodes, type Flags, type Options, usageError } from './command.ts';
import { formatTable } from './format.ts';
import { exitOnceWritten, note, print, ReaderGoneError } from './output.ts';

const flagPattern = /^(?:--[a-z][\w-]*(?:=|$)|-[a-z]$)/i;

function helpOf({ usage, about, options }: Command): string {
  const rows = Object.entries(options).map(([name, { value, implied, help }]) => {
    const operand = implied === undefined ? ` ${value}` : `[=${value}]`;
    return ['', `--${name}${value ? operand : ''}`, help];
  });
  return [usage.map((line) => `notify ${line}`).join('\n'), about, formatTable(rows)].filter(Boolean).join('\n\n');
}

/** Agents write messages such as "- fixed the build" and labels such as "-1", which `parseArgs` takes for flags. */
function separate(args: string[], options: Options): { flags: string[]; positionals: string[] } {
  const flags: string[] = [];
  const positionals: string[] = [];
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined && arg !== '--'; arg = rest.shift()) {
    const option = options[arg.slice(2)];
    const next = rest[0];
    if (!flagPattern.test(arg)) positionals.push(arg);
    else if (option?.type !== 'string') flags.push(arg);
    else if (option.implied !== undefined) flags.push(`${arg}=${option.implied}`);
    else if (next === undefined || next === '--' || flagPattern.test(next)) throw usageError(`${arg} needs a value.`);
    else flags.push(`${arg}=${rest.shift()}`);
  }
  return { flags, positionals: [...positionals, ...rest] };
}

function parse(name: string, command: Command, args: string[]): { flags: Flags<Options>; positionals: string[] } {
  const { flags, positionals } = separate(args, command.options);
  if (flags.length === 0) return { flags: {}, positionals };
  const options = { ...command.options, help: { type: 'boolean', short: 'h' } } as const;
  try {
    return { flags: parseArgs({ args: flags, options }).values as Flags<Options>, positionals };
  } catch (error) {
    throw usageError(
      `${(error as Error).message}. See \`notify ${name} --help\`; text that looks like a flag goes after \`--\`.`,
    );
  }
}

function exitCodeOf(error: unknown): ExitCode {
  if (error instanceof CliError) return error.exitCode;
  const isBadInput = error instanceof ApiError && (error.code === 'invalid' || error.code === 'too_large');
  return isBadInput ? exitCodes.usage : exitCodes.failed;
}

/** The one way in and out of every command. */
export async function runCommand(name: string, command: Command, args: string[]): Promise<void> {
  try {
    const { flags, positionals } = parse(name, command, args);
    if (flags.help) await print(helpOf(command));
    else process.exitCode = (await command.run(flags, positionals)) ?? exitCodes.done;
  } catch (error) {
    const isReaderGone = error instanceof ReaderGoneError;
    if (!isReaderGone) note(`notify ${name}: ${(error as Error).message}`);
    if (!command.neverFails && !(isReaderGone && command.endless)) process.exitCode = exitCodeOf(error);
  }
  if (command.exitsAtOnce) exitOnceWritten();
}

import { parseArgs } from 'node:util';
import { CliError, type Command, exitCodes, type Flags, type Options, usageError } from './command.ts';

function helpOf({ usage, about, options }: Command): string {
  const rows = Object.entries(options).map(([name, { value, help }]) => [`--${name}${value ? ` ${value}` : ''}`, help]);
  const width = Math.max(0, ...rows.map(([flag = '']) => flag.length));
  const flags = rows.map(([flag = '', help]) => `  ${flag.padEnd(width)}  ${help}\n`).join('');
  return `${usage.map((line) => `notify ${line}\n`).join('')}\n${about}\n${flags && `\n${flags}`}`;
}

function parse(name: string, command: Command, args: string[]): ReturnType<typeof parseArgs> {
  try {
    const options = { ...command.options, help: { type: 'boolean', short: 'h' } } as const;
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw usageError(`${(error as Error).message}\nSee \`notify ${name} --help\`.`);
  }
}

/** The one way in and out of every command. */
export async function runCommand(name: string, command: Command, args: string[]): Promise<void> {
  try {
    const { values, positionals } = parse(name, command, args);
    if (values.help) process.stdout.write(helpOf(command));
    else process.exitCode = (await command.run(values as Flags<Options>, positionals)) ?? exitCodes.done;
  } catch (error) {
    process.stderr.write(`notify ${name}: ${(error as Error).message}\n`);
    if (!command.neverFails) process.exitCode = error instanceof CliError ? error.exitCode : exitCodes.failed;
  }
}

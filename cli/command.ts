export const exitCodes = { done: 0, failed: 1, usage: 2, closed: 3, stillPending: 4 } as const;
export type ExitCode = (typeof exitCodes)[keyof typeof exitCodes];

/** Ends a command with a message on stderr. The message says what went wrong and what to do next. */
export class CliError extends Error {
  readonly exitCode: ExitCode;

  constructor(message: string, exitCode: ExitCode = exitCodes.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}

export function usageError(message: string): CliError {
  return new CliError(message, exitCodes.usage);
}

export interface Option {
  type: 'string' | 'boolean';
  multiple?: boolean;
  /** What stands for a string option's value in the help, as in `URL`. */
  value?: string;
  /** Makes a string option's value optional: `--name` alone means this, and another is given as `--name=VALUE`. */
  implied?: string;
  help: string;
}

export type Options = Record<string, Option>;

type Flag<Declared extends Option> = Declared['type'] extends 'boolean'
  ? boolean
  : Declared['multiple'] extends true
    ? string[]
    : string;

export type Flags<Declared extends Options> = { [Name in keyof Declared]?: Flag<Declared[Name]> };

export interface Command<Declared extends Options = Options> {
  /** One line for each form, without the leading `notify`. */
  usage: string[];
  /** Its first sentence, up to the first line break, also stands in the list of commands. */
  about: string;
  options: Declared;
  /** Left out of the list of commands, since only the CLI itself starts it. */
  unlisted?: boolean;
  /** Nothing of it is left running when `run` ends, so the process may exit there and then. */
  exitsAtOnce?: boolean;
  /** It prints until it is stopped, so its reader's leaving is no failure. */
  endless?: boolean;
  /** Exits 0 even when it fails, as a hook must. */
  neverFails?: boolean;
  /** Resolves to the exit status; nothing means 0. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
  run(flags: Flags<Declared>, args: string[]): Promise<number | void>;
}

/** Each file in `commands/` exports one of these as `command`. */
export function defineCommand<const Declared extends Options>(command: Command<Declared>): Command<Declared> {
  return command;
}

export const jsonOption = { type: 'boolean', help: 'Print the result as JSON' } as const satisfies Option;

/** The positional arguments, which must be exactly those named. */
export function expectArgs<const Names extends string[]>(
  args: string[],
  ...names: Names
): { [At in keyof Names]: string } {
  if (args.length < names.length) throw usageError(`${names[args.length]} is missing.`);
  if (args.length > names.length) throw usageError(`"${args[names.length]}" is one argument too many.`);
  return args as { [At in keyof Names]: string };
}

export function expectOneOf<Choice extends string>(
  name: string,
  text: string | undefined,
  choices: readonly Choice[],
): Choice {
  const choice = choices.find((candidate) => candidate === text);
  if (choice !== undefined) return choice;
  throw usageError(`${name} must be one of ${choices.join(', ')}${text === undefined ? '' : `, not "${text}"`}.`);
}

import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { shellQuote } from '../../cli/shell-quote.ts';

export const programPath = (name = 'notify') => fileURLToPath(new URL(`../../dist/bin/${name}.cjs`, import.meta.url));

export interface RunOptions {
  /** Added to the machine's; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Written to stdin, which is then closed. `null` leaves it open. */
  input?: string | Buffer | null;
  program?: string;
  /** The program's file, when it is not this checkout's. */
  path?: string;
  /** Runs it in a pseudo-terminal: stdin is the keyboard, and stdout the screen. */
  terminal?: boolean;
}

export function skipWithoutTerminal({ skip }) {
  skip(process.platform !== 'linux', "only Linux's `script` makes a terminal for a process that has none");
}

function inTerminal(line: string[]) {
  return ['script', '-qefc', `exec ${line.map(shellQuote).join(' ')}`, '/dev/null'];
}

export type Machine = ReturnType<typeof createMachine>;

/** A user's account on some machine: its own HOME, NOTIFY_HOME and project folder, and none of our environment. */
export function createMachine(extraEnv: RunOptions['env'] = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'notify-cli-')));
  const home = extraEnv.NOTIFY_HOME ?? join(root, 'notify');
  const cwd = join(root, 'shop');
  mkdirSync(cwd);
  const env: Record<string, string | undefined> = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: root,
    NOTIFY_HOME: home,
    // Tests share a busy machine, where a healthy hub can be slower than the default allows.
    NOTIFY_TIMEOUT: '30',
    HA_NOTIFY_NO_OG: '1',
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    ...extraEnv,
  };
  const running = new Set<{ stop(signal?: NodeJS.Signals): Promise<unknown> }>();

  /** Starts the built CLI. `stdout` and `stderr` grow as it writes. */
  function start(args: string[], options: RunOptions = {}) {
    const line = [process.execPath, options.path ?? programPath(options.program), ...args];
    const [program, ...rest] = options.terminal ? inTerminal(line) : line;
    const child = spawn(program, rest, {
      cwd: options.cwd ?? cwd,
      env: { ...env, ...options.env },
    });
    const started = {
      child,
      stdout: '',
      stderr: '',
      exited: new Promise<{ code: number | null; signal: string | null; stdout: string; stderr: string }>((resolve) => {
        child.on('close', (code, signal) => {
          running.delete(started);
          resolve({ code, signal, stdout: started.stdout, stderr: started.stderr });
        });
      }),
      stop(signal: NodeJS.Signals = 'SIGTERM') {
        child.kill(signal);
        return started.exited;
      },
    };
    child.stdout.setEncoding('utf8').on('data', (text) => {
      started.stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      started.stderr += text;
    });
    // A command may exit without reading its input.
    child.stdin.on('error', () => {});
    if (options.input !== null) child.stdin.end(options.input);
    running.add(started);
    return started;
  }

  const run = (args: string[], options?: RunOptions) => start(args, options).exited;

  /** Runs a command that must succeed, and parses its stdout. */
  async function json(args: string[], options?: RunOptions) {
    const { code, stdout, stderr } = await run(args, options);
    if (code !== 0) throw new Error(`notify ${args.join(' ')} exited ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Kills what still runs, and deletes the folders. */
  async function close() {
    await Promise.all([...running].map((started) => started.stop('SIGKILL')));
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }

  return { root, home, cwd, env, start, run, json, close };
}

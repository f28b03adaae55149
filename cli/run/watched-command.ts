import { type ChildProcess, spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { type ChildExit, childExit } from '../child-exit.ts';
import { pause } from '../duration.ts';
import { shellQuote } from '../shell-quote.ts';
import { createBellDetector } from './bell.ts';

export type CommandLine = [program: string, ...args: string[]];

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/**
 * Hearing a bell means reading the output, and a program whose output is a pipe drops its colours and prompts.
 * `script` gives it a terminal of its own, and copies that to us.
 */
function spawnInTerminal(line: CommandLine, env: NodeJS.ProcessEnv): ChildProcess {
  const stdio: ('inherit' | 'pipe')[] = ['inherit', 'pipe', 'inherit'];
  if (process.platform !== 'linux') return spawn('script', ['-q', '/dev/null', ...line], { stdio, env });
  // On Linux it hands the line to $SHELL, whose quoting rules may be any.
  const shellLine = `SHELL=${shellQuote(env.SHELL ?? '/bin/sh')}; exec ${line.map(shellQuote).join(' ')}`;
  return spawn('script', ['-qefc', shellLine, '/dev/null'], { stdio, env: { ...env, SHELL: '/bin/sh' } });
}

function start([program, ...args]: CommandLine, env: NodeJS.ProcessEnv): ChildProcess {
  const isInteractive = process.stdin.isTTY && process.stdout.isTTY && process.stderr.isTTY;
  if (!isInteractive) return spawn(program, args, { stdio: ['inherit', 'pipe', 'pipe'], env });
  return isOnPath('script')
    ? spawnInTerminal([program, ...args], env)
    : spawn(program, args, { stdio: 'inherit', env });
}

function relay(from: Readable, to: NodeJS.WriteStream, onBell: () => void): Promise<void> {
  const rings = createBellDetector();
  from.on('data', (chunk: Buffer) => rings(chunk) && onBell());
  // When our reader has gone, as after `| head`, the command finds its pipe broken too.
  to.on('error', () => from.destroy());
  from.pipe(to, { end: false });
  return finished(from).catch(() => {});
}

/** Runs a command with its input, output and signals passed through, and calls back when it rings the bell. */
export async function runWatched(line: CommandLine, env: NodeJS.ProcessEnv, onBell: () => void): Promise<ChildExit> {
  const child = start(line, env);
  const relays = [
    child.stdout && relay(child.stdout, process.stdout, onBell),
    child.stderr && relay(child.stderr, process.stderr, onBell),
  ];
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends Ctrl-C to the command itself, and many programs take a second one as "quit now".
    if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal);
  };
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, forward);
  const exit = await childExit(child);
  for (const signal of signals) process.off(signal, forward);

  // A process that it left in the background may hold the pipes open, and must not hold up the notice.
  const drained = new AbortController();
  await Promise.race([Promise.all(relays), pause(500, drained.signal)]);
  drained.abort();
  return exit;
}

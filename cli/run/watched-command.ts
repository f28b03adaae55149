import { type ChildProcess, spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { ChildExit, CommandLine } from '../child-exit.ts';
import { pause } from '../duration.ts';
import { withSignalsForwarded } from '../forward-signals.ts';
import { shellQuote } from '../shell-quote.ts';
import { createBellDetector } from './bell.ts';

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
  // On Linux `script` hands the line to $SHELL, whose quoting rules may be any.
  const shellLine = `echo $$ >&3; SHELL=${shellQuote(env.SHELL ?? '/bin/sh')}; exec ${line.map(shellQuote).join(' ')} 3>&-`;
  const args =
    process.platform === 'linux' ? ['-qefc', shellLine, '/dev/null'] : ['-q', '/dev/null', '/bin/sh', '-c', shellLine];
  const script = spawn('script', args, {
    stdio: ['inherit', 'pipe', 'inherit', 'pipe'],
    env: { ...env, SHELL: '/bin/sh' },
  });
  // Signalled itself, `script` kills the command and exits 0. So signals go to the command, once it has named its pid.
  const named = new Promise<Buffer>((resolve) => script.stdio[3]?.once('data', resolve));
  script.kill = (signal) => {
    // It may have ended meanwhile.
    named.then((pid) => process.kill(Number(pid.toString()), signal)).catch(() => {});
    return true;
  };
  return script;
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
  const { child, exited } = withSignalsForwarded(() => start(line, env));
  const relays = [
    child.stdout && relay(child.stdout, process.stdout, onBell),
    child.stderr && relay(child.stderr, process.stderr, onBell),
  ];
  const exit = await exited;

  // A process that it left in the background may hold the pipes open, and must not hold up the notice.
  const drained = new AbortController();
  await Promise.race([Promise.all(relays), pause(500, drained.signal)]);
  drained.abort();
  return exit;
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { clientsOf, createHome } from './hub-home.ts';
import { freePort } from './programs.ts';

export const notifyProgram = resolve('dist/bin/notify.cjs');

interface Options {
  env?: Record<string, string>;
  /** Given one, `stop` leaves it in place. */
  home?: string;
  /** What runs the CLI, if not Node alone. */
  launcher?: string[];
}

/** The built `notify serve`, on a port that it keeps across restarts. */
export async function spawnHub({ env = {}, home: givenHome, launcher = [process.execPath] }: Options = {}) {
  const home = givenHome ?? createHome(!env.NOTIFY_DATABASE_URL);
  const settings = { PATH: process.env.PATH, NOTIFY_HOME: home, NOTIFY_PORT: String(await freePort()), ...env };
  let child: ReturnType<typeof spawn>;
  let exited: Promise<unknown[]>;
  let log = '';

  async function start() {
    const [program, ...args] = launcher;
    child = spawn(program, [...args, notifyProgram, 'serve'], { env: settings, stdio: ['ignore', 'pipe', 'pipe'] });
    exited = once(child, 'close');
    const from = log.length;
    await new Promise((ready, fail) => {
      const hear = (chunk) => {
        log += chunk;
        if (log.includes('the hub is ready', from)) ready(undefined);
      };
      child.stdout.on('data', hear);
      child.stderr.on('data', hear);
      exited.then(([code]) => fail(new Error(`the hub exited with ${code}:\n${log.slice(from)}`)));
    });
  }

  /** Resolves to the exit code. */
  async function kill(signal: NodeJS.Signals = 'SIGKILL') {
    child.kill(signal);
    return (await exited)[0];
  }

  await start();
  return {
    ...clientsOf(home, settings),
    start,
    kill,
    pid: () => child.pid,
    log: () => log,
    async stop() {
      await kill();
      if (!givenHome) rmSync(home, { recursive: true, force: true });
    },
  };
}

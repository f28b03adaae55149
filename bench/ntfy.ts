import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, freePort, tempFolder } from '../test/support/programs.ts';

const limitsLifted = {
  'visitor-request-limit-exempt-hosts': '127.0.0.1',
  'visitor-request-limit-burst': 100_000_000,
  'visitor-subscription-limit': 1_000_000,
  'global-topic-limit': 1_000_000,
};

export function ntfyProgram(): string {
  const program = findProgram(['ntfy']);
  if (program) return program;
  throw new Error('ntfy is not on the PATH. Install it: micromamba create -p DIR -c conda-forge ntfy, and add DIR/bin');
}

/** A real ntfy on loopback with its rate limits lifted. `configure` gives its server.yml, and gets a scratch folder. */
export async function startNtfy(configure: (folder: string) => Record<string, string | number | boolean> = () => ({})) {
  const folder = tempFolder('ntfy');
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const config = {
    'listen-http': address,
    'base-url': url,
    'log-level': 'error',
    ...limitsLifted,
    ...configure(folder),
  };
  writeFileSync(join(folder, 'server.yml'), JSON.stringify(config));
  const child = spawn(ntfyProgram(), ['serve', '--config', join(folder, 'server.yml')], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(child, 'exit');
  while (!(await fetch(`${url}/v1/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`ntfy exited with ${child.exitCode}`);
    await sleep(50);
  }
  return {
    url,
    pid: child.pid as number,
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

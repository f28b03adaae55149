import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, tempFolder } from './programs.ts';

/** The `location` block that docs/deployment.md gives, aimed at another place and upstream. */
export function documentedLocation(place: string, upstream: string) {
  const [block] = /^location \/ \{[^}]+\}/m.exec(readFileSync('docs/deployment.md', 'utf8'));
  return block.replace('location /', `location ${place}`).replace('http://127.0.0.1:8096', upstream);
}

/** A real nginx on loopback. Whatever `server` and `http` do not set has nginx's default. */
export async function startNginx(port: number, server: string, http = '') {
  const program = findProgram(['nginx'], ['/usr/sbin']);
  if (!program) throw new Error('nginx is missing. Install it: sudo apt-get install nginx');
  const folder = tempFolder('nginx');
  // Started by root, its workers run as another user.
  chmodSync(folder, 0o755);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; pid nginx.pid; events {}
    http { access_log off; ${scratch.join(' ')} ${http} server { listen 127.0.0.1:${port}; ${server} } }`,
  );
  const child = spawn(program, ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: 'ignore' });
  const exited = once(child, 'exit');
  for (let up = false; !up; await sleep(20)) {
    if (child.exitCode !== null) throw new Error(`nginx exited: ${readFileSync(join(folder, 'error.log'))}`);
    const socket = connect(port, '127.0.0.1');
    up = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
  }
  return {
    url: `http://127.0.0.1:${port}`,
    async stop() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

// PGlite has no lock, and two processes on one folder destroy it. Each contender listens on a Unix socket of its own
// in the lock folder and then probes the others'. The kernel closes a socket when its process dies, so a lock is never
// stale; and since each announces itself before it looks, two contenders cannot both see nobody.
import { hash, randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

type Release = () => void;

const attempts = 8;

async function listen(path: string): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(path), 'listening');
  return server;
}

async function isLive(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}

async function contend(folder: string, shortcut: string): Promise<Release | undefined> {
  const name = randomBytes(6).toString('hex');
  const server = await listen(join(shortcut, name));
  const own = `${name}.sock`;
  renameSync(join(folder, name), join(folder, own));
  const release = (): void => {
    rmSync(join(folder, own), { force: true });
    server.close();
  };
  for (const other of readdirSync(folder).filter((file) => file.endsWith('.sock') && file !== own)) {
    if (await isLive(join(shortcut, other))) return void release();
    rmSync(join(folder, other), { force: true });
  }
  return release;
}

async function lockWithSockets(folder: string): Promise<Release | undefined> {
  // A socket's path is silently cut at about 100 bytes, so the folder is reached through a short link.
  const scratch = mkdtempSync(join(tmpdir(), 'notify-'));
  const shortcut = join(scratch, 'l');
  symlinkSync(folder, shortcut);
  try {
    for (let attempt = 0; attempt < attempts; attempt++) {
      const release = await contend(folder, shortcut);
      if (release) return release;
      await sleep(randomInt(10, 120));
    }
    return undefined;
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** On Windows a pipe's name is exclusive by itself. */
async function lockWithPipe(folder: string): Promise<Release | undefined> {
  const server = await listen(`\\\\.\\pipe\\notify-${hash('sha256', folder)}`).catch(() => undefined);
  return server && (() => server.close());
}

export async function lockHome(home: string): Promise<Release> {
  const folder = join(home, 'lock');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const release = await (process.platform === 'win32' ? lockWithPipe : lockWithSockets)(realpathSync(folder));
  if (release) return release;
  throw new Error(`another hub is already using ${home}: stop it first, or use another NOTIFY_HOME`);
}

import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import postgres from 'postgres';
import { findProgram, freePort, tempFolder } from './programs.ts';

const debianRoot = '/usr/lib/postgresql';

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

/** A PostgreSQL server of its own on loopback, with its default durability. */
export async function startPostgres() {
  const versions = existsSync(debianRoot) ? readdirSync(debianRoot).sort().reverse() : [];
  const initdb = findProgram(
    ['initdb'],
    versions.map((version) => join(debianRoot, version, 'bin')),
  );
  if (!initdb) throw new Error('PostgreSQL is missing. Install it: sudo apt-get install postgresql');
  const folder = tempFolder('postgres');
  const user = account();
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program, args) =>
    promisify(execFile)(join(dirname(initdb), program), ['-D', folder, ...args], { ...user, cwd: folder });
  const port = await freePort();
  const options = `-p ${port} -h 127.0.0.1 -k '' -c max_connections=200`;
  const start = () => run('pg_ctl', ['-w', '-l', join(folder, 'log'), '-o', options, 'start']);
  const halt = (mode = 'fast') => run('pg_ctl', ['-w', '-m', mode, 'stop']);
  await run('initdb', ['-U', 'notify', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync']);
  await start();
  return {
    url: `postgres://notify@127.0.0.1:${port}/postgres`,
    start,
    halt,
    async stop() {
      if (existsSync(join(folder, 'postmaster.pid'))) await halt('immediate');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Makes an empty database on a server, and returns its URL. */
export async function createDatabase(serverUrl: string) {
  const name = `hub_${randomBytes(6).toString('hex')}`;
  const client = postgres(serverUrl, { max: 1 });
  await client`create database ${client(name)}`;
  await client.end();
  return new URL(name, serverUrl).href;
}

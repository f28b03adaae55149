import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { CliError } from './command.ts';

function dataFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  return process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
}

/** `NOTIFY_HOME`, or a path inside it. */
export function homePath(...names: string[]): string {
  return resolve(process.env.NOTIFY_HOME || join(dataFolder(), 'notify'), ...names);
}

/** Nothing when the file does not exist. */
export function readHomeFile(name: string): string | undefined {
  const path = homePath(name);
  return statSync(path, { throwIfNoEntry: false }) && readFileSync(path, 'utf8');
}

export function readHomeJson<Value>(name: string): Value | undefined {
  const text = readHomeFile(name);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    throw new CliError(`${homePath(name)} is not valid JSON. Mend it, or delete it and run the command that saved it.`);
  }
}

interface WriteOptions {
  mode?: number;
  /** `false` skips the fsync, for a cache that can be rebuilt. */
  durable?: boolean;
}

/** Readers see the old content or the new, never a part. By default only the owner can read it. */
export function writeFileAtomically(
  path: string,
  content: string | Uint8Array,
  { mode = 0o600, durable = true }: WriteOptions = {},
): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode, flush: durable });
    renameSync(draft, path);
  } catch (error) {
    // On a full disk, a draft would hold on to the last of the space.
    rmSync(draft, { force: true });
    throw error;
  }
}

export function writeHomeJson(name: string, value: unknown, options?: WriteOptions): void {
  writeFileAtomically(homePath(name), `${JSON.stringify(value, null, 2)}\n`, options);
}

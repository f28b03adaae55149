import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileAtomically } from '../home.ts';
import { hashOf } from './fingerprint.ts';
import { ageMsOf, scratchPath } from './scratch.ts';

/** A decision that a hook has raised and not yet withdrawn. */
export interface OpenAsk {
  id: string;
  /** The hook that waits for it. */
  pid: number;
  /** The tool call that it is about, by `callKey`. */
  call?: string;
  subagent?: string;
  /** For the monitor. */
  summary?: string;
  /** Set once the hub has it. */
  url?: string;
}

/**
 * What hooks and monitors on this machine remember about one session. They run side by side with no lock, so each
 * fact is a small file of its own.
 */
export class SessionNotes {
  readonly folder: string;

  constructor(sessionId: string) {
    const isPlain = /^[\w-]{1,100}$/.test(sessionId);
    this.folder = scratchPath('sessions', isPlain ? sessionId : hashOf(sessionId).toString(36));
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  read<Value>(name: string): Value | undefined {
    try {
      return JSON.parse(readFileSync(this.path(name), 'utf8'));
    } catch {
      return undefined;
    }
  }

  /** A note that cannot be written is done without: a full disk must not silence a notice. */
  write(name: string, value: unknown): void {
    try {
      writeFileAtomically(this.path(name), JSON.stringify(value), { durable: false });
    } catch {}
  }

  /** True for the one process that creates the note, and for all where none can. */
  claim(name: string, value: unknown = true): boolean {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    } catch {
      return true;
    }
    try {
      writeFileSync(this.path(name), JSON.stringify(value), { flag: 'wx', mode: 0o600 });
      return true;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code !== 'EEXIST';
    }
  }

  ageMs(name: string): number {
    return ageMsOf(this.path(name));
  }

  remove(name: string): void {
    try {
      rmSync(this.path(name));
    } catch {}
  }

  /** The notes named `prefix` and then a key, by their names. */
  list<Value>(prefix: string): Map<string, Value> {
    const found = new Map<string, Value>();
    try {
      for (const name of readdirSync(this.folder)) {
        const value = name.startsWith(prefix) && !name.endsWith('.tmp') ? this.read<Value>(name) : undefined;
        if (value !== undefined) found.set(name, value);
      }
    } catch {}
    return found;
  }

  openAsks(): Map<string, OpenAsk> {
    return this.list('ask-');
  }
}

export function isWaitedFor({ pid }: OpenAsk): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

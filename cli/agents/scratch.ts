import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '../home.ts';

const keptMs = 30 * 86_400_000;

/** Where the cost cache and the hooks' notes are kept. All of it can be deleted at any time. */
export function scratchPath(area: 'costs' | 'sessions' | 'typed', ...names: string[]): string {
  return homePath('agents', area, ...names);
}

/** Infinity for a file that does not exist. */
export function ageMsOf(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NEGATIVE_INFINITY);
}

/** Drops what has been unused for as long as Claude Code keeps a transcript. */
export function pruneScratch(area: 'costs' | 'sessions'): void {
  const folder = scratchPath(area);
  try {
    for (const name of readdirSync(folder)) {
      if (ageMsOf(join(folder, name)) > keptMs) rmSync(join(folder, name), { recursive: true, force: true });
    }
  } catch {
    // There is no folder yet, or a sandbox forbids the change.
  }
}

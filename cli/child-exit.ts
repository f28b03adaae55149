import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { formatDuration } from './duration.ts';

export type CommandLine = [program: string, ...args: string[]];

export interface ChildExit {
  /** As a shell reports it: 128 plus the signal's number, 127 for a program not found, 126 for one that cannot run. */
  status: number;
  signal?: NodeJS.Signals;
  /** Why it never started. */
  error?: Error;
  durationMs: number;
}

export function childExit(child: ChildProcess): Promise<ChildExit> {
  const startMs = Date.now();
  return new Promise((resolve) => {
    child.on('error', (error: NodeJS.ErrnoException) => {
      if (child.pid === undefined) resolve({ status: error.code === 'ENOENT' ? 127 : 126, error, durationMs: 0 });
    });
    child.on('exit', (code, signal) => {
      const status = signal ? 128 + constants.signals[signal] : (code ?? 1);
      resolve({ status, signal: signal ?? undefined, durationMs: Date.now() - startMs });
    });
  });
}

/** As in "failed with exit status 2 after 3m 5s". */
export function describeExit({ status, signal, error, durationMs }: ChildExit): string {
  if (error) return `${status === 127 ? 'was not found' : 'could not start'} (exit status ${status})`;
  const after = `after ${formatDuration(durationMs)}`;
  if (signal) return `was stopped by ${signal} (exit status ${status}) ${after}`;
  return `${status === 0 ? 'finished' : 'failed'} with exit status ${status} ${after}`;
}

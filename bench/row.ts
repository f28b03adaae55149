import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** One line of the report. Each file in `rows/` exports `measure()`, which gives its rows and stops what it starts. */
export interface Row {
  work: string;
  measured: string;
  /** Without one, the figure is only reported. */
  target?: string;
  met?: boolean;
}

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((one, other) => one - other);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export async function timeMs(work: () => Promise<unknown> | unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function residentMb(pid: number): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
}

/** User and system time. Linux counts it in hundredths of a second, where its `ps` gives only whole ones. */
export function cpuMs(pid: number): number {
  if (existsSync('/proc/self/stat')) {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 13) ?? [];
    return (Number(user) + Number(system)) * 10;
  }
  const clock = execFileSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' });
  return 1000 * clock.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** Calls `work` with each number below `count`, several calls at a time. */
export async function inParallel(count: number, work: (at: number) => Promise<unknown>, lanes = 32): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}

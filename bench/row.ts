import { execFileSync } from 'node:child_process';

/** One line of the report. Each file in `rows/` exports `measure(): Promise<Row[]>`, and stops what it starts. */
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

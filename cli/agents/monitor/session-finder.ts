import { statSync } from 'node:fs';
import { projectFolders, transcriptsIn } from '../transcripts/locate.ts';

export interface Found {
  path: string;
  /** How much of it the monitor must take as history. Nothing for a file that is new. */
  knownBytes?: number;
}

/** A session counts as live for this long after it last wrote. */
export const liveForMs = 60 * 60_000;
/** Scanning may take this share of the time, so that thousands of old transcripts slow it down and not the machine. */
const scanShare = 0.004;

/** Finds the sessions that are live at the start, and after that those that begin or are resumed. */
export class SessionFinder {
  private sizes?: Map<string, number>;
  private dueMs = 0;

  scan(nowMs: number): Found[] {
    if (nowMs < this.dueMs) return [];
    const usedBefore = process.cpuUsage();
    const found: Found[] = [];
    const sizes = new Map<string, number>();
    for (const path of projectFolders().flatMap(transcriptsIn)) {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats?.isFile()) continue;
      sizes.set(path, stats.size);
      const knownBytes = this.sizes ? this.sizes.get(path) : stats.size;
      const isStirring = !this.sizes || knownBytes !== stats.size;
      if (isStirring && nowMs - stats.mtimeMs < liveForMs) found.push({ path, knownBytes });
    }
    this.sizes = sizes;
    const { user, system } = process.cpuUsage(usedBefore);
    this.dueMs = nowMs + Math.min(10_000, (user + system) / 1000 / scanShare);
    return found;
  }
}

import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { version } from '../../../src/contract/version.ts';
import { writeFileAtomically } from '../../home.ts';
import { hashOf } from '../fingerprint.ts';
import { pruneScratch, scratchPath } from '../scratch.ts';
import { type SavedTally, Tally } from './tally.ts';

function restore(path: string, cacheFile: string): Tally | undefined {
  try {
    const saved: SavedTally & { version: string } = JSON.parse(readFileSync(cacheFile, 'utf8'));
    return saved.version === version ? new Tally(path, saved) : undefined;
  } catch {
    return undefined;
  }
}

/** A transcript's tally as of now, going on from where the last command stopped reading. `schedule` can put off saving it. */
export function readTally(transcript: string, schedule = (save: () => void): unknown => save()): Tally {
  const path = resolve(transcript);
  const cacheFile = scratchPath('costs', `${hashOf(path).toString(36)}.json`);
  const restored = restore(path, cacheFile);
  const tally = restored ?? new Tally(path);
  if (!tally.update()) return tally;
  schedule(() => {
    try {
      writeFileAtomically(cacheFile, JSON.stringify({ version, ...tally.save() }), { durable: false });
      if (!restored) pruneScratch('costs');
    } catch {
      // A sandbox may forbid the write, which only makes the next read slower.
    }
  });
  return tally;
}

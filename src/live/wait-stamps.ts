// Stamps in the database tell other replicas, and this hub after a restart, that an agent is waiting on an event. They
// are also the slow poll behind the `closed` signal: an event that closed unannounced wakes its waits here.
import type { Log } from '../log.ts';
import { startLoop } from '../loop.ts';
import { stampWaited } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';

const roundMs = 20_000;
/** A new wait is stamped sooner than the next round. */
const firstStampMs = 1000;
/** A statement about this many events holds up the embedded database for about a millisecond. */
const step = 25;
/** Further steps wait for this long without a commit, until their round has lasted `patienceMs`. */
const quietMs = 20;
const patienceMs = 5000;

export interface WaitStamps {
  notePark(id: string): void;
  stop(): Promise<void>;
}

export function startStamps(
  store: Store,
  log: Log,
  waits: { parked(): Iterable<string>; closed(ids: string[]): void },
): WaitStamps {
  /** Stamped in this round, or about to be. */
  const taken = new Set<string>();
  let roundAt = Date.now();
  let due: string[] = [];
  let dueAt = 0;

  async function stampNext(): Promise<number> {
    const now = Date.now();
    if (due.length === 0) {
      if (now - roundAt >= roundMs) {
        roundAt = now;
        taken.clear();
      }
      due = [...waits.parked()].filter((id) => !taken.has(id));
      dueAt = now;
      for (const id of due) taken.add(id);
      if (due.length === 0) return roundAt + roundMs - now;
    } else if (now - store.writer.lastCommitAt < quietMs && now - dueAt < patienceMs) return quietMs;
    waits.closed(await stampWaited(store, due.slice(-step), now));
    due.splice(-step);
    return due.length ? 0 : firstStampMs;
  }

  const loop = startLoop(log, 'stamp waits', stampNext, roundMs);
  return {
    notePark(id) {
      if (!taken.has(id)) loop.wake(firstStampMs);
    },
    stop: loop.stop,
  };
}

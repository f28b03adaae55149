// Parked waits. Each is an entry in a map and a timer: it holds no database connection and runs no query.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Log } from '../log.ts';
import { type Loop, startLoop } from '../loop.ts';
import { readEvents, type StoredEvent } from '../store/queries/read-events.ts';
import { stampWaited } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';

const stampEveryMs = 20_000;
/** A new wait is stamped sooner, so that other replicas can tell that the agent is there. */
const firstStampMs = 1000;
/** A statement about this many events holds up an answer for a few milliseconds at most. */
const stampStep = 100;

export interface Parked {
  /** Resolves when the event may have closed, when the time is up, or on `end`. */
  woken: Promise<void>;
  end(): void;
}

export class Waits {
  readonly #store: Store;
  readonly #parked = new Map<string, Set<() => void>>();
  readonly #stamped = new Set<string>();
  readonly #stamping: Loop;
  #stampedAllAt = Date.now();
  #reading: { ids: Set<string>; events: Promise<Map<string, StoredEvent>> } | undefined;

  constructor(store: Store, log: Log) {
    this.#store = store;
    store.signals.on('closed', (ids) => this.#wake(ids ?? [...this.#parked.keys()]));
    this.#stamping = startLoop(log, 'stamp waits', () => this.#stamp(), stampEveryMs);
  }

  /** How many events have a wait parked on this hub. */
  get size(): number {
    return this.#parked.size;
  }

  has(id: string): boolean {
    return this.#parked.has(id);
  }

  /** Reads an event. Reads of one turn share a query, since thousands of waits can begin or end together. */
  async read(id: string): Promise<StoredEvent | undefined> {
    if (!this.#reading || this.#reading.ids.size >= stampStep) {
      const ids = new Set<string>();
      const events = nextTurn().then(async () => {
        if (this.#reading?.ids === ids) this.#reading = undefined;
        return new Map((await readEvents(this.#store.db, [...ids])).map((event) => [event.id, event]));
      });
      this.#reading = { ids, events };
    }
    this.#reading.ids.add(id);
    return (await this.#reading.events).get(id);
  }

  /** Park first and read second, or a close in between is missed. */
  park(id: string, timeoutMs: number): Parked {
    const waiters = this.#parked.get(id) ?? new Set();
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const end = (): void => {
      clearTimeout(timer);
      if (waiters.delete(end) && waiters.size === 0) this.#parked.delete(id);
      wake();
    };
    const timer = setTimeout(end, timeoutMs);
    this.#parked.set(id, waiters.add(end));
    if (!this.#stamped.has(id)) this.#stamping.wake(firstStampMs);
    return { woken, end };
  }

  stop(): Promise<void> {
    return this.#stamping.stop();
  }

  #wake(ids: Iterable<string>): void {
    for (const id of ids) for (const end of this.#parked.get(id) ?? []) end();
  }

  /** Also the slow poll behind the signal: an event that closed unannounced wakes its waits here. */
  async #stamp(): Promise<number> {
    const now = Date.now();
    if (now - this.#stampedAllAt >= stampEveryMs) {
      this.#stampedAllAt = now;
      this.#stamped.clear();
    }
    const ids = [...this.#parked.keys()].filter((id) => !this.#stamped.has(id));
    for (let from = 0; from < ids.length; from += stampStep) {
      const step = ids.slice(from, from + stampStep);
      this.#wake(await this.#store.writer.write((tx) => stampWaited(tx, step, now)));
      for (const id of step) this.#stamped.add(id);
    }
    return this.#stampedAllAt + stampEveryMs - Date.now();
  }
}

// Parked waits. Each is an entry in a map and a timer: it holds no database connection and runs no query.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Offer } from '../actions/close-event.ts';
import type { Log } from '../log.ts';
import { readEvents, type StoredEvent } from '../store/queries/read-events.ts';
import type { Store } from '../store/store.ts';
import { startStamps, type WaitStamps } from './wait-stamps.ts';

const readStep = 100;

export interface Parked {
  /** Resolves to the event when it is answered here; to nothing when it may have closed, when the time is up, or on `end`. */
  woken: Promise<StoredEvent | undefined>;
  end(): void;
}

interface Awaited {
  waiters: Set<(closed?: StoredEvent) => void>;
  offer?: Offer;
}

export class Waits {
  readonly #store: Store;
  readonly #parked = new Map<string, Awaited>();
  readonly #stamps: WaitStamps;
  #reading: { ids: Set<string>; events: Promise<Map<string, StoredEvent>> } | undefined;

  constructor(store: Store, log: Log) {
    this.#store = store;
    // In the next turn, since an answer given here is handed over in this one.
    store.signals.on('closed', (ids) => setImmediate(() => this.#wake(ids ?? [...this.#parked.keys()])));
    this.#stamps = startStamps(store, log, { parked: () => this.#parked.keys(), closed: (ids) => this.#wake(ids) });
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
    if (!this.#reading || this.#reading.ids.size >= readStep) {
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
    const awaited: Awaited = this.#parked.get(id) ?? { waiters: new Set() };
    let resolve: (closed?: StoredEvent) => void;
    const woken = new Promise<StoredEvent | undefined>((settle) => {
      resolve = settle;
    });
    const wake = (closed?: StoredEvent): void => {
      clearTimeout(timer);
      if (awaited.waiters.delete(wake) && awaited.waiters.size === 0) this.#parked.delete(id);
      resolve(closed);
    };
    const timer = setTimeout(wake, timeoutMs);
    awaited.waiters.add(wake);
    this.#parked.set(id, awaited);
    this.#stamps.notePark(id);
    return { woken, end: () => wake() };
  }

  /** Notes that the agent that sent this open event is waiting for it. A form's fields are not kept: they may be megabytes. */
  noteOffer({ id, kind, content: { options, other } }: StoredEvent): void {
    const awaited = this.#parked.get(id);
    if (awaited && kind !== 'form') awaited.offer = { options, other };
  }

  offerOf(id: string): Offer | undefined {
    return this.#parked.get(id)?.offer;
  }

  /** Gives an event that was closed on disk to its waits. */
  hand(closed: StoredEvent): void {
    this.#wake([closed.id], closed);
  }

  stop(): Promise<void> {
    return this.#stamps.stop();
  }

  #wake(ids: Iterable<string>, closed?: StoredEvent): void {
    for (const id of ids) for (const wake of this.#parked.get(id)?.waiters ?? []) wake(closed);
  }
}

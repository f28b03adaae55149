// Group commit. Writes that arrive while a commit is under way share the next one, with no timer. If a shared commit
// fails, each of its writes is run again alone, so a bad one fails by itself. A write may therefore run twice, and must
// have no effect outside its transaction.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Db, Driver } from './driver.ts';
import type { Raised, Signals, Topic } from './signals.ts';

export interface Tx {
  db: Db;
  /** Raises a signal once this transaction has committed. */
  signal(topic: Topic, id?: string): void;
}

/** Writes many items at once, and returns one result for each, in order. */
export interface BulkWrite<Item, Result> {
  within(tx: Tx, items: Item[]): Promise<Result[]>;
  /**
   * The same as one statement that takes the writers' lock, which saves a commit that holds nothing else the round trips
   * of a transaction. Undefined means that it wrote nothing, and that `within` is needed.
   */
  atOnce?(tx: Tx, items: Item[]): Promise<Result[] | undefined>;
  /**
   * Items that come in different turns need no order among themselves. Then a batch may start behind the one under way,
   * so that the embedded database does not idle between the two. On a server that gains nothing.
   */
  overlaps?: true;
}

interface Waiting {
  bulk: BulkWrite<never, unknown>;
  item: unknown;
  bytes: number;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const maxBatchItems = 512;
const maxBatchBytes = 4 * 1024 * 1024;
/** A batch overlaps one only from this share of its size, since many small ones cost more than the wait. */
const overlapShare = 0.8;

const oneByOne: BulkWrite<(tx: Tx) => Promise<unknown>, unknown> = {
  async within(tx, writes) {
    const results: unknown[] = [];
    for (const write of writes) results.push(await write(tx));
    return results;
  },
};

const singleStatement: typeof oneByOne = {
  within: oneByOne.within,
  atOnce: async (tx, writes) => (writes.length === 1 ? oneByOne.within(tx, writes) : undefined),
};

/** A failure is left for the transaction to meet again, which knows what to do about one. */
function runAtOnce(tx: Tx, batch: Waiting[]): Promise<unknown[] | undefined> | undefined {
  const bulk = batch[0]?.bulk;
  if (!batch.every((waiting) => waiting.bulk === bulk)) return undefined;
  return bulk
    ?.atOnce?.(
      tx,
      batch.map(({ item }) => item as never),
    )
    .catch(() => undefined);
}

async function runBatch(tx: Tx, batch: Waiting[]): Promise<unknown[]> {
  const results: unknown[] = [];
  let items: unknown[] = [];
  for (const [at, { bulk, item }] of batch.entries()) {
    items.push(item);
    if (batch[at + 1]?.bulk === bulk) continue;
    results.push(...(await bulk.within(tx, items as never[])));
    items = [];
  }
  return results;
}

export class Writer {
  readonly #driver: Driver;
  readonly #signals: Signals;
  readonly #queue: Waiting[] = [];
  readonly #running = new Map<Waiting[], Promise<void>>();
  #gathering: Promise<void> | undefined;
  /** Whether the last batch was full, and so may have parted the writes of one turn. */
  #leftSome = false;
  /** When the last commit ended, so that upkeep can wait for a quiet moment. */
  lastCommitAt = 0;

  constructor(driver: Driver, signals: Signals) {
    this.#driver = driver;
    this.#signals = signals;
  }

  /** Resolves once the write is on disk. Writes run in the order of their calls, but see `overlaps`. */
  write<Result>(run: (tx: Tx) => Promise<Result>): Promise<Result> {
    return this.writeInBulk(oneByOne, run) as Promise<Result>;
  }

  /** As `write`, for one statement that takes the writers' lock itself. */
  writeStatement<Result>(run: (tx: Tx) => Promise<Result>): Promise<Result> {
    return this.writeInBulk(singleStatement, run) as Promise<Result>;
  }

  /** As `write`, but neighbours in the queue with the same `bulk` reach it in one call. */
  writeInBulk<Item, Result>(bulk: BulkWrite<Item, Result>, item: Item, bytes = 0): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ bulk, item, bytes, resolve, reject });
      // Requests that are read in one turn share a commit.
      this.#gathering ??= nextTurn().then(() => {
        this.#gathering = undefined;
        this.#startNext();
      });
    });
  }

  async idle(): Promise<void> {
    while (this.#gathering || this.#running.size) await Promise.all([this.#gathering, ...this.#running.values()]);
  }

  #mayStart(): boolean {
    const [ahead, another] = this.#running.keys();
    if (!ahead) return this.#queue.length > 0;
    if (another || this.#leftSome || this.#driver.kind !== 'embedded') return false;
    if (this.#queue.length < ahead.length * overlapShare) return false;
    return [...ahead, ...this.#queue].every(({ bulk }) => bulk.overlaps);
  }

  #startNext(): void {
    if (!this.#mayStart()) return;
    const batch = this.#takeBatch();
    this.#leftSome = this.#queue.length > 0;
    // The next commit starts before this one's replies go out.
    const settled = this.#settle(batch).then(() => {
      this.#running.delete(batch);
      this.#startNext();
    });
    this.#running.set(batch, settled);
  }

  #takeBatch(): Waiting[] {
    let count = 0;
    for (let bytes = 0; count < maxBatchItems && count < this.#queue.length && bytes < maxBatchBytes; count++) {
      bytes += this.#queue[count]?.bytes ?? 0;
    }
    return this.#queue.splice(0, count);
  }

  async #settle(batch: Waiting[]): Promise<void> {
    const raised: Raised = new Map();
    const signal = (topic: Topic, id?: string): void => {
      const ids = raised.get(topic) ?? new Set();
      raised.set(topic, id === undefined ? ids : ids.add(id));
    };
    let began = false;
    let results: unknown[];
    try {
      results =
        (await runAtOnce({ db: this.#driver.db, signal }, batch)) ??
        (await this.#driver.exclusively((db) => {
          began = true;
          return runBatch({ db, signal }, batch);
        }));
    } catch (error) {
      for (const waiting of batch) {
        if (began && batch.length > 1) await this.#settle([waiting]);
        else waiting.reject(error);
      }
      return;
    }
    this.lastCommitAt = Date.now();
    this.#signals.broadcast(raised);
    for (const [at, waiting] of batch.entries()) waiting.resolve(results[at]);
  }
}

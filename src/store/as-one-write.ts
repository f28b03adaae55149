import type { Db } from './driver.ts';
import { Signals } from './signals.ts';
import type { Store } from './store.ts';
import { type Tx, Writer } from './writer.ts';

/**
 * Makes one write of all that `run` does with the store that it is given, whose reads see those writes. If any of them
 * fails, even one whose failure `run` catches, nothing commits. Like any write, `run` may be called twice.
 */
export function asOneWrite<Result>(
  store: Store,
  bytes: number,
  run: (inner: Store) => Promise<Result>,
): Promise<Result> {
  async function runWithin(tx: Tx): Promise<Result[]> {
    const failures: unknown[] = [];
    async function exclusively<Value>(write: (db: Db) => Promise<Value>): Promise<Value> {
      if (failures.length) throw failures[0];
      return write(tx.db).catch((error: unknown) => {
        failures.push(error);
        throw error;
      });
    }
    const signals = new Signals();
    signals.forward = (raised) => {
      for (const [topic, ids] of raised) for (const id of ids.size ? ids : [undefined]) tx.signal(topic, id);
    };
    const writer = new Writer({ ...store, db: tx.db, exclusively }, signals);
    const result = await run({ ...store, db: tx.db, writer }).finally(() => writer.idle());
    if (failures.length) throw failures[0];
    return [result];
  }
  return store.writer.writeInBulk({ within: runWithin }, undefined, bytes);
}

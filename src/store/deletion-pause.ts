// An embedded backup reads files outside any transaction, so nothing may delete one while it runs. A backup of a server
// has a snapshot to read from, which is why this need not reach other replicas.
import type { Store } from './store.ts';

const pauses = new WeakMap<Store, number>();

export function isDeletionPaused(store: Store): boolean {
  return Boolean(pauses.get(store));
}

export async function withDeletionPaused<Result>(store: Store, run: () => Promise<Result>): Promise<Result> {
  pauses.set(store, (pauses.get(store) ?? 0) + 1);
  try {
    return await run();
  } finally {
    pauses.set(store, (pauses.get(store) ?? 1) - 1);
  }
}

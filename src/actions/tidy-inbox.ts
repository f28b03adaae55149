import type { BulkResult, ClearRequest, SeenRequest } from '../contract/inbox.ts';
import type { AckLevel } from '../contract/session.ts';
import {
  findCurrentNotice,
  findGuarded,
  findSelected,
  type Scope,
  type Selection,
  toClear,
  toMarkSeen,
} from '../store/queries/inbox.ts';
import { clearEvents, markSeen } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';
import { waiterGoneMs } from './find-event.ts';
import { findSession } from './report-session.ts';

/** A long history is changed over many commits, so that publishes get in between. */
const stepEvents = 500;

async function changeAll(
  store: Store,
  selection: Selection,
  change: (tx: Tx, ids: string[]) => Promise<unknown>,
): Promise<BulkResult> {
  let changed = 0;
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
    const from: number = before;
    const found = await store.writer.write(async (tx) => {
      const step = await findSelected(tx.db, selection, from, stepEvents);
      if (step.length)
        await change(
          tx,
          step.map(({ id }) => id),
        );
      return step;
    });
    changed += found.length;
    before = found[stepEvents - 1]?.seq;
  }
  return { changed, kept: await findGuarded(store.db, selection) };
}

export function markInboxSeen(store: Store, request: SeenRequest & Scope, now: number): Promise<BulkResult> {
  return changeAll(store, toMarkSeen(request), (tx, ids) => markSeen(tx, ids, now));
}

export function clearInbox(store: Store, request: ClearRequest, now: number): Promise<BulkResult> {
  return changeAll(store, toClear(request, now - waiterGoneMs), (tx, ids) => clearEvents(tx, ids, 'person', now));
}

/** `notify ack`: an agent marks its own session's attention seen. */
export async function ackSession(
  store: Store,
  owner: string,
  session: string,
  level: AckLevel,
  now: number,
): Promise<BulkResult> {
  // Queued before anything is awaited, so that it keeps its place behind the events that it is about.
  const result = await markInboxSeen(store, { owner, session, level }, now);
  await findSession(store.db, session, owner);
  return result;
}

/** `notify clear`: an agent withdraws its session's latest unseen send. */
export async function clearSession(store: Store, owner: string, session: string, now: number): Promise<BulkResult> {
  const cleared = await store.writer.write(async (tx) => {
    const id = await findCurrentNotice(tx.db, owner, session);
    return id ? clearEvents(tx, [id], 'agent', now) : [];
  });
  await findSession(store.db, session, owner);
  return { changed: cleared.length, kept: [] };
}

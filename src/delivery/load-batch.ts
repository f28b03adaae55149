import { twinOf } from '../actions/twin-routes.ts';
import { readBursts, readClaimedEvents, readDeliveries } from '../store/queries/deliveries.ts';
import type { StoredDestination } from '../store/queries/destinations.ts';
import { findKeyed } from '../store/queries/read-events.ts';
import type { Tx } from '../store/writer.ts';
import { type Batch, type Lane, pairKey } from './plan.ts';
import { burstKeyOf, type Circumstances, foldWindowMs } from './policy.ts';

/** Reads all that the policy needs to judge the claimed rows, and runs no query whose answer it would not use. */
export async function loadBatch(
  tx: Tx,
  lanes: Lane[],
  destinations: StoredDestination[],
  given: Circumstances,
): Promise<Batch> {
  const idsOf = (some: Lane[]): string[] => [...new Set(some.flatMap(({ rows }) => rows.map((row) => row.eventId)))];
  const events = await readClaimedEvents(tx.db, idsOf(lanes));
  const keys = [...new Set(events.map(burstKeyOf).filter((key) => key !== undefined))];
  const { foldAfter, throttleSeconds } = given.policy;
  const since = given.now - Math.max(foldWindowMs, throttleSeconds * 1000);
  const paced = keys.filter((key) => (key.startsWith('send') ? foldAfter : throttleSeconds) > 0);
  const bursts = paced.length ? await readBursts(tx.db, paced, since) : [];
  const linked = idsOf(lanes.filter(({ destination }) => twinOf(destination, destinations)));
  const twinRows = linked.length ? await readDeliveries(tx.db, linked) : [];
  const replacements: Batch['replacements'] = new Map();
  for (const { id, key, owner, sessionId, clearedBy, content } of events) {
    if (key === null || clearedBy !== 'replacement' || content.quiet) continue;
    const latest = await findKeyed(tx.db, { key, owner, sessionId });
    if (latest) replacements.set(id, latest);
  }
  return {
    ...given,
    destinations,
    replacements,
    events: new Map(events.map((event) => [event.id, event])),
    bursts: new Map(bursts.map(([destinationId, key, times]) => [pairKey(destinationId, key), times])),
    twinRows: new Map(twinRows.map((row) => [pairKey(row.destinationId, row.eventId), row])),
  };
}

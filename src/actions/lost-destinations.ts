// A destination that is gone for good: the warning about it, and its new start.
import { updateDestination } from '../store/queries/destinations.ts';
import { findKeyed } from '../store/queries/read-events.ts';
import { reviveDecisions } from '../store/queries/revisit-deliveries.ts';
import { clearEvents } from '../store/queries/update-events.ts';
import type { DestinationRow } from '../store/schema/deliveries.ts';
import type { Tx } from '../store/writer.ts';
import { raiseNotice } from './raise-notice.ts';

const freshStart = { deadAt: null, problem: null, misconfigured: false, restsUntil: null, acceptedAt: null };
const lossKey = (id: string): string => `lost ${id}`;

/** Tells the owner, on the channels that remain. */
export async function announceLoss(tx: Tx, { id, channel, name }: DestinationRow, now: number): Promise<void> {
  const code = channel === 'webpush' ? 'delivery.push_lost' : 'delivery.channel_lost';
  await raiseNotice(tx, { code, params: { name }, type: 'warn', key: lossKey(id) }, now);
}

export async function withdrawLoss(tx: Tx, id: string, now: number): Promise<void> {
  const notice = await findKeyed(tx.db, { owner: 'hub', sessionId: null, key: lossKey(id) });
  if (notice) await clearEvents(tx, [notice.id], 'agent', now);
}

/** What the old address said no longer holds. */
export async function startAfresh(tx: Tx, id: string, now: number): Promise<void> {
  await updateDestination(tx, id, freshStart);
  await withdrawLoss(tx, id, now);
  await reviveDecisions(tx, id, now);
}

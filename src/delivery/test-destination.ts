// A test is a real event on the real queue, so it proves the path that agents' events take.
import { setTimeout as sleep } from 'node:timers/promises';
import { findDestination } from '../actions/destinations.ts';
import { withdrawLoss } from '../actions/lost-destinations.ts';
import { raiseNotice } from '../actions/raise-notice.ts';
import type { TestResult } from '../contract/destinations.ts';
import type { ChannelName } from '../contract/event.ts';
import { mintId } from '../contract/ids.ts';
import { aimAt, readDeliveries } from '../store/queries/deliveries.ts';
import { listDestinations } from '../store/queries/destinations.ts';
import { markSeen } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';
import { testCode } from './policy.ts';
import { fixFor } from './present-destination.ts';

const patienceMs = 12_000;
const pollMs = 100;

const noCallback =
  'Home Assistant answered 200, as it does to any webhook, and did not call back. Check the webhook id, "Only from the local network", that this phone or speaker is chosen in the automation, and the address in the rest_command.';

/** For the channels from which word can come back: what it means when none does. */
const silences: Partial<Record<ChannelName, string>> = {
  webpush:
    'The push service took it, and the device has not reported showing it. Check that the device is online, and that its browser may run and show notifications.',
  'home-assistant': noCallback,
  speech: noCallback,
};

async function look(store: Store, id: string, eventId: string, since: number): Promise<Omit<TestResult, 'eventId'>> {
  const [row] = await readDeliveries(store.db, [eventId]);
  const destination = findDestination(await listDestinations(store.db), id);
  const { name, channel, confirmedAt, problem } = destination;
  if (row?.status === 'shown') return { outcome: 'confirmed', detail: `${name} showed it.` };
  if (channel !== 'webpush' && (confirmedAt ?? 0) >= since) {
    return { outcome: 'confirmed', detail: 'Home Assistant ran the automation and called the hub back.' };
  }
  if (row?.status === 'failed') {
    return { outcome: 'failed', detail: `It was not delivered: ${row.reason}. ${fixFor(destination)}` };
  }
  if (row?.status !== 'accepted') {
    return { outcome: 'unconfirmed', detail: `It is still queued${problem ? `: ${problem}` : ''}.` };
  }
  const silence = silences[channel];
  return silence ? { outcome: 'unconfirmed', detail: silence } : { outcome: 'accepted', detail: `${name} took it.` };
}

export async function testDestination(store: Store, id: string, now: number): Promise<TestResult> {
  const eventId = mintId('send');
  const wasDead = await store.writer.write(async (tx) => {
    const { name, deadAt } = findDestination(await listDestinations(tx.db), id);
    await raiseNotice(tx, { id: eventId, code: testCode, params: { name }, ttlSeconds: 120 }, now);
    await aimAt(tx, eventId, id, now);
    await markSeen(tx, [eventId], now);
    return deadAt !== null;
  });
  let result = await look(store, id, eventId, now);
  while (result.outcome === 'unconfirmed' && Date.now() - now < patienceMs) {
    await sleep(pollMs);
    result = await look(store, id, eventId, now);
  }
  if (wasDead && result.outcome !== 'failed') await store.writer.write((tx) => withdrawLoss(tx, id, Date.now()));
  return { ...result, eventId };
}

import { randomBytes } from 'node:crypto';
import type { DestinationPatch, NewDestination } from '../contract/destinations.ts';
import { ApiError, invalid } from '../contract/errors.ts';
import type { ChannelName } from '../contract/event.ts';
import { listDevices } from '../store/queries/access.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import {
  deleteDestination,
  insertDestination,
  listDestinations,
  updateDestination,
} from '../store/queries/destinations.ts';
import { rejudgeHeld } from '../store/queries/revisit-deliveries.ts';
import type { DestinationRow } from '../store/schema/deliveries.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';
import { freeName } from './free-name.ts';
import { startAfresh, withdrawLoss } from './lost-destinations.ts';
import { mintRowId } from './secrets.ts';
import { subscriptionOf, twinOf } from './twin-routes.ts';

/** What a patch may change on each channel, beside `name` and `takes`. */
const patchable: Record<ChannelName, (keyof DestinationPatch)[]> = {
  webpush: ['role'],
  'home-assistant': ['deviceId', 'role', 'platform', 'notifyAction'],
  speech: ['speaker', 'language'],
  webhook: ['url'],
  slack: ['url'],
};

export function findDestination<Row extends DestinationRow>(all: Row[], id: string): Row {
  const destination = all.find((one) => one.id === id);
  if (!destination) throw new ApiError('not_found', `no destination has the id ${id}; /api/destinations lists them`);
  return destination;
}

export async function removeWithin(tx: Tx, actor: Actor, { id, name }: DestinationRow, now: number): Promise<void> {
  await deleteDestination(tx, id);
  await withdrawLoss(tx, id, now);
  await recordAudit(tx, actor, { at: now, action: 'destination.remove', subject: name });
}

export function removeDestination(store: Store, actor: Actor, id: string, now: number): Promise<void> {
  return store.writer.write(async (tx) =>
    removeWithin(tx, actor, findDestination(await listDestinations(tx.db), id), now),
  );
}

/** One phone is one destination, or every event would buzz it twice. */
async function assertOwnPhone(
  tx: Tx,
  phone: Pick<DestinationRow, 'id' | 'deviceId' | 'config'>,
  all: DestinationRow[],
): Promise<void> {
  const others = all.filter(({ id, channel }) => channel === 'home-assistant' && id !== phone.id);
  const same = others.find(({ config }) => config.notifyAction === phone.config.notifyAction);
  if (same) throw invalid('notifyAction', `${same.name} is that phone already; give each phone its own notify action`);
  if (phone.deviceId === null) return;
  if (!(await listDevices(tx.db)).some(({ id }) => id === phone.deviceId)) {
    throw invalid('deviceId', 'no paired device has this id; /api/devices lists them');
  }
  const linked = others.find(({ deviceId }) => deviceId === phone.deviceId);
  if (linked) throw invalid('deviceId', `${linked.name} is linked to that device already; unlink it first`);
}

export function addDestination(store: Store, actor: Actor, request: NewDestination, now: number): Promise<string> {
  const { channel, name: wanted, takes, deviceId = null, ...given } = { deviceId: undefined, ...request };
  const secret = channel === 'webhook' ? `whsec_${randomBytes(32).toString('base64')}` : undefined;
  const destination = { id: mintRowId('dst_'), channel, deviceId, config: { ...given, secret }, createdAt: now };
  return store.writer.write(async (tx) => {
    const all = await listDestinations(tx.db);
    if (channel === 'home-assistant') await assertOwnPhone(tx, destination, all);
    const name = freeName(wanted, all);
    const twin = deviceId === null ? undefined : subscriptionOf(all, deviceId);
    await insertDestination(tx, { ...destination, name, takes: takes ?? twin?.takes });
    if (twin && takes) await updateDestination(tx, twin.id, { takes });
    await recordAudit(tx, actor, { at: now, action: 'destination.add', subject: name, detail: channel });
    return destination.id;
  });
}

function patched(known: DestinationRow, patch: DestinationPatch): DestinationRow {
  const allowed = ['name', 'takes', ...patchable[known.channel]];
  const stray = Object.keys(patch).find((key) => !allowed.includes(key));
  if (stray) throw invalid(stray, `does not apply to a destination of the channel ${known.channel}`);
  const { name = known.name, takes = known.takes, deviceId = known.deviceId, role: _role, ...given } = patch;
  const { notifyAction, ...config } = { ...known.config, ...given };
  return { ...known, name, takes, deviceId, config: { ...config, notifyAction: notifyAction ?? undefined } };
}

export function changeDestination(
  store: Store,
  actor: Actor,
  id: string,
  patch: DestinationPatch,
  now: number,
): Promise<void> {
  return store.writer.write(async (tx) => {
    const all = await listDestinations(tx.db);
    const next = patched(findDestination(all, id), patch);
    if (next.channel === 'home-assistant') await assertOwnPhone(tx, next, all);
    const twin = twinOf(next, all);
    if (patch.role && !twin) throw invalid('role', 'link a Home Assistant phone to a device that has Web Push first');
    const { name, deviceId, config } = next;
    const takes = patch.takes ?? twin?.takes ?? next.takes;
    await updateDestination(tx, id, { name, deviceId, config, takes });
    if (twin) await updateDestination(tx, twin.id, { takes });
    if (twin && patch.role) {
      const [phone, role] = next.channel === 'webpush' ? [twin, 'fallback'] : [next, 'lead'];
      await updateDestination(tx, phone.id, { leads: patch.role === role });
    }
    if (patch.url) await startAfresh(tx, id, now);
    await rejudgeHeld(tx, now);
    const detail = JSON.stringify({ ...patch, url: patch.url && new URL(patch.url).origin });
    await recordAudit(tx, actor, { at: now, action: 'destination.change', subject: name, detail });
    tx.signal('access');
  });
}

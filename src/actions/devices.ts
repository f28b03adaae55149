import { randomInt } from 'node:crypto';
import { ApiError } from '../contract/errors.ts';
import type { Db } from '../store/driver.ts';
import {
  countPairingFailure,
  deleteDevice,
  insertDevice,
  insertPairingCode,
  listDevices,
  readPairingFailures,
  spendPairingCode,
} from '../store/queries/access.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import { listDestinations } from '../store/queries/destinations.ts';
import type { DeviceRow } from '../store/schema/access.ts';
import { patchSection } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import { generalSettings } from './change-settings.ts';
import { freeName } from './free-name.ts';
import { withdrawLoss } from './lost-destinations.ts';
import { raiseNotice } from './raise-notice.ts';
import { hashSecret, mintRowId, mintSecret } from './secrets.ts';

/** Without the characters that are read as one another: 0 and O, 1, I and L, U and V. */
const alphabet = '23456789ABCDEFGHJKMNPQRSTWXYZ';
const codeLifeMs = 10 * 60_000;
const failureWindowMs = 60_000;
/** With 29^8 codes, the overall limit gives all guessers together one chance in 500 million at a code. */
const failureLimits = { perAddress: 10, overall: 100 };
const everyone = '*';

function hashCode(typed: string): string {
  return hashSecret(typed.toUpperCase().replace(/[^A-Z0-9]/g, ''));
}

export async function createPairingCode(
  store: Store,
  actor: Actor,
  now: number,
): Promise<{ code: string; expiresAt: number }> {
  const half = (): string => Array.from({ length: 4 }, () => alphabet[randomInt(alphabet.length)]).join('');
  const code = `${half()}-${half()}`;
  const expiresAt = now + codeLifeMs;
  await store.writer.write(async (tx) => {
    await insertPairingCode(tx, { hash: hashCode(code), expiresAt, makerId: actor.id }, now);
    await recordAudit(tx, actor, { at: now, action: 'device.code', subject: 'a pairing code' });
  });
  return { code, expiresAt };
}

async function findLockout(db: Db, address: string, now: number): Promise<ApiError | undefined> {
  const failures = await readPairingFailures(db, [address, everyone], now);
  const reached = failures.find(
    ({ source, count }) => count >= failureLimits[source === everyone ? 'overall' : 'perAddress'],
  );
  if (!reached) return undefined;
  const retryAfterSeconds = Math.ceil((reached.resetsAt - now) / 1000);
  return new ApiError('rate_limited', `too many wrong codes; try again in ${retryAfterSeconds} s`, {
    retryAfterSeconds,
  });
}

export interface Pairing {
  code: string;
  name: string;
  baseUrl: string;
  /** The network address that it came from. */
  address: string;
  language?: string;
  timeZone?: string;
}

export async function pairDevice(
  store: Store,
  pairing: Pairing,
  now: number,
): Promise<{ device: DeviceRow; cookie: string }> {
  const { address, baseUrl } = pairing;
  const cookie = mintSecret('dv_');
  const known = store.settings.get(generalSettings);
  // Checked once outside the writer too, so that a flood of guesses costs it nothing.
  const outcome =
    (await findLockout(store.db, address, now)) ??
    (await store.writer.write(async (tx) => {
      const lockout = await findLockout(tx.db, address, now);
      if (lockout) return lockout;
      if (!(await spendPairingCode(tx, hashCode(pairing.code), now))) {
        await countPairingFailure(tx, [address, everyone], now, failureWindowMs);
        return new ApiError(
          'unauthorized',
          'that code is wrong, used or over 10 minutes old; `notify pair` makes a new one',
          { path: 'code' },
        );
      }
      const others = await listDevices(tx.db);
      const name = freeName(pairing.name, others);
      const device = { id: mintRowId('dev_'), name, hash: hashSecret(cookie), baseUrl, pairedAt: now, lastSeenAt: now };
      await insertDevice(tx, device);
      await recordAudit(tx, device, { at: now, action: 'device.pair', subject: name, detail: `from ${address}` });
      const locale = { language: known.language ?? pairing.language, timeZone: known.timeZone ?? pairing.timeZone };
      await patchSection(tx, generalSettings.name, locale);
      if (others.length) await raiseNotice(tx, { code: 'device.paired', params: { name }, type: 'auth' }, now);
      return device;
    }));
  if (outcome instanceof ApiError) throw outcome;
  return { device: outcome, cookie };
}

export function revokeDevice(store: Store, actor: Actor, nameOrId: string, now: number): Promise<DeviceRow> {
  return store.writer.write(async (tx) => {
    const destinations = await listDestinations(tx.db);
    const device = await deleteDevice(tx, nameOrId);
    if (!device)
      throw new ApiError('not_found', `no device is named "${nameOrId}"; \`notify device list\` shows the names`);
    for (const { id, deviceId } of destinations) if (deviceId === device.id) await withdrawLoss(tx, id, now);
    await recordAudit(tx, actor, { at: now, action: 'device.revoke', subject: device.name });
    return device;
  });
}

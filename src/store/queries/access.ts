import { and, asc, eq, gt, inArray, lte, or, sql } from 'drizzle-orm';
import type { Db } from '../driver.ts';
import { type DeviceRow, devices, pairingCodes, pairingFailures, type TokenRow, tokens } from '../schema/access.ts';
import { destinations } from '../schema/deliveries.ts';
import type { Tx } from '../writer.ts';

export function listTokens(db: Db): Promise<TokenRow[]> {
  return db.select().from(tokens).orderBy(asc(tokens.createdAt));
}

export function listDevices(db: Db): Promise<DeviceRow[]> {
  return db.select().from(devices).orderBy(asc(devices.pairedAt));
}

export function listDestinationNames(db: Db): Promise<{ id: string; name: string }[]> {
  return db.select({ id: destinations.id, name: destinations.name }).from(destinations);
}

export async function insertToken(tx: Tx, token: TokenRow): Promise<void> {
  await tx.db.insert(tokens).values(token);
  tx.signal('access');
}

export async function insertDevice(tx: Tx, device: DeviceRow): Promise<void> {
  await tx.db.insert(devices).values(device);
  tx.signal('access');
}

export async function deleteToken(tx: Tx, nameOrId: string): Promise<TokenRow | undefined> {
  tx.signal('access');
  const [token] = await tx.db
    .delete(tokens)
    .where(or(eq(tokens.name, nameOrId), eq(tokens.id, nameOrId)))
    .returning();
  return token;
}

/** Its push subscription goes with it, and so do the codes that it made. */
export async function deleteDevice(tx: Tx, nameOrId: string): Promise<DeviceRow | undefined> {
  tx.signal('access');
  const [device] = await tx.db
    .delete(devices)
    .where(or(eq(devices.name, nameOrId), eq(devices.id, nameOrId)))
    .returning();
  if (device) await tx.db.delete(pairingCodes).where(eq(pairingCodes.makerId, device.id));
  return device;
}

export async function noteUse(db: Db, id: string, now: number): Promise<void> {
  await db.update(tokens).set({ lastUsedAt: now }).where(eq(tokens.id, id));
  await db.update(devices).set({ lastSeenAt: now }).where(eq(devices.id, id));
}

export async function insertPairingCode(tx: Tx, code: typeof pairingCodes.$inferInsert, now: number): Promise<void> {
  await tx.db.delete(pairingCodes).where(lte(pairingCodes.expiresAt, now));
  await tx.db.insert(pairingCodes).values(code);
}

export async function spendPairingCode(tx: Tx, hash: string, now: number): Promise<boolean> {
  const spent = await tx.db
    .delete(pairingCodes)
    .where(and(eq(pairingCodes.hash, hash), gt(pairingCodes.expiresAt, now)))
    .returning();
  return spent.length > 0;
}

export function readPairingFailures(
  db: Db,
  sources: string[],
  now: number,
): Promise<(typeof pairingFailures.$inferSelect)[]> {
  return db
    .select()
    .from(pairingFailures)
    .where(and(inArray(pairingFailures.source, sources), gt(pairingFailures.resetsAt, now)));
}

export async function countPairingFailure(tx: Tx, sources: string[], now: number, windowMs: number): Promise<void> {
  await tx.db.delete(pairingFailures).where(lte(pairingFailures.resetsAt, now));
  await tx.db
    .insert(pairingFailures)
    .values(sources.map((source) => ({ source, count: 1, resetsAt: now + windowMs })))
    .onConflictDoUpdate({ target: pairingFailures.source, set: { count: sql`${pairingFailures.count} + 1` } });
}

import { and, asc, eq, getTableColumns, gt, sql } from 'drizzle-orm';
import type { Db } from '../driver.ts';
import { type DestinationRow, destinations, type PresenceRow, presences } from '../schema/deliveries.ts';
import type { Tx } from '../writer.ts';

export interface StoredDestination extends DestinationRow {
  /** The address that its device paired from; without a device, the one most likely to work from a phone. */
  baseUrl: string | null;
}

const withBaseUrl = {
  ...getTableColumns(destinations),
  baseUrl: sql<string | null>`(select v.base_url from devices v
    order by v.id is not distinct from "destinations"."device_id" desc, v.base_url like 'https:%' desc, v.paired_at desc
    limit 1)`,
};

export function listDestinations(db: Db): Promise<StoredDestination[]> {
  return db.select(withBaseUrl).from(destinations).orderBy(asc(destinations.createdAt), asc(destinations.id));
}

export async function insertDestination(tx: Tx, destination: typeof destinations.$inferInsert): Promise<void> {
  await tx.db.insert(destinations).values(destination);
  tx.signal('access');
}

export async function updateDestination(tx: Tx, id: string, change: Partial<DestinationRow>): Promise<void> {
  await tx.db.update(destinations).set(change).where(eq(destinations.id, id));
}

export async function deleteDestination(tx: Tx, id: string): Promise<void> {
  await tx.db.delete(destinations).where(eq(destinations.id, id));
  tx.signal('access');
}

export function listPresences(db: Db, now: number): Promise<PresenceRow[]> {
  return db.select().from(presences).where(gt(presences.until, now));
}

/** Returns whether it only renews the view that the device had. */
export async function savePresence(tx: Tx, presence: PresenceRow, now: number): Promise<boolean> {
  const [before] = await tx.db
    .select()
    .from(presences)
    .where(and(eq(presences.deviceId, presence.deviceId), gt(presences.until, now)));
  await tx.db.insert(presences).values(presence).onConflictDoUpdate({ target: presences.deviceId, set: presence });
  return presence.until > now && before?.sessionId === presence.sessionId && before.eventId === presence.eventId;
}

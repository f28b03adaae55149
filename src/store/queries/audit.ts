import { desc, lt } from 'drizzle-orm';
import type { Db } from '../driver.ts';
import { audit } from '../schema/access.ts';
import type { Tx } from '../writer.ts';

/** Who did something. */
export interface Actor {
  id: string;
  name: string;
}

export async function recordAudit(
  tx: Tx,
  actor: Actor,
  entry: { at: number; action: string; subject: string; detail?: string },
): Promise<void> {
  await tx.db.insert(audit).values({ ...entry, actor: actor.name });
}

export function listAudit(db: Db, before: number | undefined, limit: number): Promise<(typeof audit.$inferSelect)[]> {
  return db
    .select()
    .from(audit)
    .where(before === undefined ? undefined : lt(audit.id, before))
    .orderBy(desc(audit.id))
    .limit(limit);
}

import { and, desc, eq, isNull, lte, or, sql } from 'drizzle-orm';
import { type Db, textList } from '../driver.ts';
import { events } from '../schema/events.ts';
import { fileChunks, files } from '../schema/files.ts';

export type StoredFile = typeof files.$inferSelect & { id: string };

export async function beginUpload(
  db: Db,
  row: Pick<StoredFile, 'upload' | 'owner' | 'name' | 'createdAt'>,
): Promise<void> {
  await db.insert(files).values(row);
}

export async function insertChunk(db: Db, upload: string, start: number, data: Buffer): Promise<void> {
  await db.insert(fileChunks).values({ upload, start, data });
}

/** Throws if another attempt has taken the id. */
export async function finishUpload(
  db: Db,
  upload: string,
  finished: Pick<StoredFile, 'id' | 'size' | 'sha256'>,
): Promise<void> {
  await db.update(files).set(finished).where(eq(files.upload, upload));
}

export async function dropUnfinished(db: Db, upload: string): Promise<void> {
  await db.delete(files).where(and(eq(files.upload, upload), isNull(files.id)));
}

export async function readFileRow(
  db: Db,
  id: string,
): Promise<(StoredFile & { eventOwner: string | null }) | undefined> {
  const [row] = await db
    .select({ file: files, eventOwner: events.owner })
    .from(files)
    .leftJoin(events, eq(events.id, files.eventId))
    .where(eq(files.id, id));
  return row && { ...row.file, id, eventOwner: row.eventOwner };
}

/** From the byte at `offset` to the end of its chunk. Empty once the file is gone. As bytea it would come in hex, several times slower. */
export async function readChunk(db: Db, upload: string, offset: number): Promise<Buffer> {
  const [chunk] = await db
    .select({ start: fileChunks.start, base64: sql<string>`encode(${fileChunks.data}, 'base64')` })
    .from(fileChunks)
    .where(and(eq(fileChunks.upload, upload), lte(fileChunks.start, offset)))
    .orderBy(desc(fileChunks.start))
    .limit(1);
  return Buffer.from(chunk?.base64 ?? '', 'base64').subarray(offset - (chunk?.start ?? 0));
}

/** Gives the event those of the files that are `owner`'s and belong to no other event, and returns them. */
export async function claimFiles(db: Db, eventId: string, owner: string, ids: string[]): Promise<StoredFile[]> {
  const free = or(isNull(files.eventId), eq(files.eventId, eventId));
  const claimed = await db
    .update(files)
    .set({ eventId })
    .where(and(sql`${files.id} = any(${textList(ids)})`, eq(files.owner, owner), free))
    .returning();
  return claimed as StoredFile[];
}

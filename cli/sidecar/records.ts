// The outbox's journal is lines of `CRC32 JSON`. Each line stands alone, so damage to one costs no other.
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { copySchema } from '../../src/contract/schemas/worker-link.ts';

/** Raised with any change to the outbox's folder that an older sidecar would misread. */
export const outboxFormat = 1;

const time = z.int().min(0);

/** What the sidecar itself decided of an event that no hub has seen. */
const rulingSchema = z.object({ state: z.enum(['expired', 'cancelled']), at: time, reason: z.string().optional() });

const itemSchema = z.object({
  type: z.literal('item'),
  seq: z.int().min(1),
  at: time,
  route: z.string(),
  id: z.string(),
  /** JSON. As text it takes as much memory as it counts against the limit. */
  body: z.string(),
  /** A publish's: tells a repeat from a conflict. */
  digest: z.string().optional(),
  /** A file's: its name in the `outgoing` folder, and its size. */
  file: z.object({ blob: z.uuid(), size: z.int().min(0) }).optional(),
});

const recordSchema = z.discriminatedUnion('type', [
  itemSchema,
  z.object({ type: z.literal('ruling'), seq: z.int(), ruling: rulingSchema }),
  /** A hub may have seen every item up to `seq`. */
  z.object({ type: z.literal('handed'), seq: z.int() }),
  z.object({ type: z.literal('settled'), seq: z.int() }),
  z.object({ type: z.literal('copy'), at: time, event: copySchema, digest: z.string().optional() }),
  z.object({ type: z.literal('refusal'), at: time, id: z.string(), message: z.string() }),
  z.object({ type: z.literal('forget'), id: z.string() }),
  z.object({ type: z.literal('hub'), baseUrl: z.string() }),
]);

export type OutboxRecord = z.output<typeof recordSchema>;
export type RecordOf<Type extends OutboxRecord['type']> = Extract<OutboxRecord, { type: Type }>;
export type Item = RecordOf<'item'>;
export type NewItem = Omit<Item, 'type' | 'seq' | 'at'>;
export type Ruling = z.output<typeof rulingSchema>;

const newline = 0x0a;
const checksumOf = (json: string | Buffer): string => `${crc32(json).toString(16).padStart(8, '0')} `;
const checksumChars = 9;

export function encodeRecord(record: OutboxRecord): string {
  const json = JSON.stringify(record);
  return `${checksumOf(json)}${json}\n`;
}

function decodeRecord(line: Buffer): OutboxRecord | undefined {
  const json = line.subarray(checksumChars);
  if (line.toString('latin1', 0, checksumChars) !== checksumOf(json)) return undefined;
  try {
    return recordSchema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}

interface Decoded {
  records: OutboxRecord[];
  /** Whole lines that could not be read. */
  damaged: Buffer[];
  /** An unfinished last line: a write that was cut off, and so never acknowledged. */
  torn?: Buffer;
}

export function decodeJournal(journal: Buffer): Decoded {
  const decoded: Decoded = { records: [], damaged: [] };
  for (let from = 0; from < journal.length; ) {
    const end = journal.indexOf(newline, from);
    const line = journal.subarray(from, end < 0 ? undefined : end);
    // A last record whose line break alone is damaged was written whole, and may have been acknowledged.
    const record = decodeRecord(line) ?? (end < 0 ? decodeRecord(line.subarray(0, -1)) : undefined);
    if (record) decoded.records.push(record);
    else if (end < 0) decoded.torn = line;
    else if (line.length) decoded.damaged.push(line);
    from += line.length + 1;
  }
  return decoded;
}

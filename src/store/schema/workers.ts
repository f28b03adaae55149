import { bigint, boolean, integer, pgTable, text } from 'drizzle-orm/pg-core';
import type { SetAsideItem } from '../../contract/workers.ts';
import { epochMs, jsonText } from './columns.ts';

export const workers = pgTable('workers', {
  id: text('id').primaryKey(),
  name: text('name').notNull().unique(),
  address: text('address').notNull(),
  fingerprint: text('fingerprint').notNull().unique(),
  /** The hub presents it, so it cannot be kept as a hash. */
  secret: text('secret').notNull(),
  /** The hub's address as whoever added the worker reached it: where links lead, without a public URL. */
  baseUrl: text('base_url').notNull(),
  addedAt: epochMs('added_at').notNull(),
  /** The last outbox item that was applied, of those that are not harmless to apply twice. */
  applied: bigint('applied', { mode: 'number' }).notNull().default(0),
  /** The feed position up to which its sidecar has copies. It may lag, since a copy can be sent twice. */
  cursor: bigint('cursor', { mode: 'number' }).notNull(),
  online: boolean('online').notNull(),
  lastSeenAt: epochMs('last_seen_at').notNull(),
  queued: integer('queued').notNull(),
  version: text('version').notNull(),
  compatible: boolean('compatible').notNull(),
  problem: text('problem'),
  /** The warning about the present outage. */
  warningId: text('warning_id'),
  setAside: jsonText('set_aside').$type<(SetAsideItem & { seq: number })[]>().notNull(),
  /** The hub process that polls it, and until when by the database's clock. */
  holder: text('holder'),
  heldUntil: epochMs('held_until').notNull().default(0),
});

export type WorkerRow = typeof workers.$inferSelect;
export type WorkerStatus = Pick<
  WorkerRow,
  'cursor' | 'online' | 'lastSeenAt' | 'queued' | 'version' | 'compatible' | 'problem'
>;

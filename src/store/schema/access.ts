import { bigint, boolean, integer, pgTable, text } from 'drizzle-orm/pg-core';
import { epochMs, jsonText } from './columns.ts';

export const tokens = pgTable('tokens', {
  id: text('id').primaryKey(),
  name: text('name').notNull().unique(),
  hash: text('hash').notNull().unique(),
  read: boolean('read').notNull(),
  createdAt: epochMs('created_at').notNull(),
  lastUsedAt: epochMs('last_used_at'),
});

export const devices = pgTable('devices', {
  id: text('id').primaryKey(),
  name: text('name').notNull().unique(),
  /** Of its cookie. */
  hash: text('hash').notNull().unique(),
  /** The address that it paired from, without a closing slash. */
  baseUrl: text('base_url').notNull(),
  pairedAt: epochMs('paired_at').notNull(),
  lastSeenAt: epochMs('last_seen_at').notNull(),
});

export const pairingCodes = pgTable('pairing_codes', {
  hash: text('hash').primaryKey(),
  expiresAt: epochMs('expires_at').notNull(),
  /** Who made it. Revoking a device takes its codes along. */
  makerId: text('maker_id').notNull(),
});

/** Wrong pairing codes in the current window, counted here so that the limit holds across replicas. */
export const pairingFailures = pgTable('pairing_failures', {
  source: text('source').primaryKey(),
  count: integer('count').notNull(),
  resetsAt: epochMs('resets_at').notNull(),
});

export const audit = pgTable('audit', {
  id: bigint('id', { mode: 'number' }).primaryKey().generatedByDefaultAsIdentity(),
  at: epochMs('at').notNull(),
  action: text('action').notNull(),
  actor: text('actor').notNull(),
  subject: text('subject').notNull(),
  detail: text('detail'),
});

/** The owner's settings by section, and the hub's own keys. */
export const settings = pgTable('settings', {
  name: text('name').primaryKey(),
  value: jsonText('value').notNull(),
});

export type TokenRow = typeof tokens.$inferSelect;
export type DeviceRow = typeof devices.$inferSelect;

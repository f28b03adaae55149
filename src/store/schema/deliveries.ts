import { sql } from 'drizzle-orm';
import { index, integer, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import type { ChannelName, DeliveryStatus } from '../../contract/event.ts';
import { devices } from './access.ts';
import { epochMs, jsonText } from './columns.ts';

/** One way to reach the owner: a browser's push subscription, a Home Assistant phone, a speaker or a webhook. */
export const destinations = pgTable('destinations', {
  id: text('id').primaryKey(),
  channel: text('channel').$type<ChannelName>().notNull(),
  name: text('name').notNull(),
  deviceId: text('device_id').references(() => devices.id, { onDelete: 'cascade' }),
  config: jsonText('config').notNull(),
  /** Set while it cannot be reached at all. New deliveries to it are stored as failed, with `problem` as the reason. */
  deadAt: epochMs('dead_at'),
  problem: text('problem'),
  createdAt: epochMs('created_at').notNull(),
});

/** One row for each event and destination, committed with the event. It outlives its destination, as a receipt. */
export const deliveries = pgTable(
  'deliveries',
  {
    eventId: text('event_id').notNull(),
    destinationId: text('destination_id').notNull(),
    channel: text('channel').$type<ChannelName>().notNull(),
    name: text('name').notNull(),
    status: text('status').$type<DeliveryStatus>().notNull(),
    reason: text('reason'),
    statusAt: epochMs('status_at').notNull(),
    /** When the queue next looks at it; null once nothing is left to do. */
    dueAt: epochMs('due_at'),
    attempts: integer('attempts').notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.eventId, table.destinationId] }),
    index('deliveries_due').on(table.destinationId, table.dueAt).where(sql`due_at is not null`),
  ],
);

export type DeliveryRow = typeof deliveries.$inferSelect;

import { sql } from 'drizzle-orm';
import { bigint, boolean, index, integer, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import type { PhonePlatform, Takes } from '../../contract/destinations.ts';
import type { ChannelName, DeliveryStatus } from '../../contract/event.ts';
import { devices } from './access.ts';
import { epochMs, jsonText } from './columns.ts';

/** Each channel uses its own few of these. */
export interface DestinationConfig {
  /** A push endpoint, or the address of a webhook. It is a secret. */
  url?: string;
  keys?: { p256dh: string; auth: string };
  secret?: string;
  platform?: PhonePlatform;
  notifyAction?: string;
  speaker?: string;
  language?: string;
}

/** One way to reach the owner: a browser's push subscription, a Home Assistant phone, a speaker or a webhook. */
export const destinations = pgTable('destinations', {
  id: text('id').primaryKey(),
  channel: text('channel').$type<ChannelName>().notNull(),
  name: text('name').notNull(),
  deviceId: text('device_id').references(() => devices.id, { onDelete: 'cascade' }),
  config: jsonText('config').$type<DestinationConfig>().notNull(),
  takes: text('takes').$type<Takes>().notNull().default('everything'),
  /** Of a device's two routes Web Push leads, unless this is set on the other. */
  leads: boolean('leads').notNull().default(false),
  /** Set while it cannot be reached at all. New deliveries to it are stored as failed, with `problem` as the reason. */
  deadAt: epochMs('dead_at'),
  problem: text('problem'),
  /** Whether the problem is one that only the operator can mend. */
  misconfigured: boolean('misconfigured').notNull().default(false),
  /** Nothing is sent to it before this. */
  restsUntil: epochMs('rests_until'),
  acceptedAt: epochMs('accepted_at'),
  confirmedAt: epochMs('confirmed_at'),
  /** Pushes on the UTC day of `acceptedAt`, kept where there is a daily limit. */
  sentThatDay: integer('sent_that_day').notNull().default(0),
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
    /** Tries since the last one that was accepted. */
    attempts: integer('attempts').notNull().default(0),
    /** When the last try began. Its outcome is recorded only while this is unchanged. */
    triedAt: epochMs('tried_at'),
    /** A try is under way, and `dueAt` is the end of its lease. */
    leased: boolean('leased').notNull().default(false),
    /** Accepted pushes, reminders included, and the time of the last. */
    pushes: integer('pushes').notNull().default(0),
    sentAt: epochMs('sent_at'),
    /** The rule that holds it. Such a row is judged again when the settings change, even without a `dueAt`. */
    heldBy: text('held_by'),
    /** Its event still takes an answer, so it is judged again when that closes or is snoozed. */
    watching: boolean('watching').notNull().default(false),
    /** What it counts towards, for throttling or folding. */
    burstKey: text('burst_key'),
    /** How many other sends its push stands for. */
    folded: integer('folded').notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.eventId, table.destinationId] }),
    index('deliveries_due').on(table.destinationId, table.dueAt).where(sql`due_at is not null`),
    index('deliveries_held').on(table.destinationId, table.heldBy, table.dueAt).where(sql`held_by is not null`),
    index('deliveries_watching').on(table.eventId).where(sql`watching`),
    index('deliveries_burst').on(table.burstKey, table.triedAt).where(sql`burst_key is not null`),
  ],
);

/** What each device's open page shows. With neither a session nor an event, it shows all that arrives. */
export const presences = pgTable('presences', {
  deviceId: text('device_id')
    .primaryKey()
    .references(() => devices.id, { onDelete: 'cascade' }),
  sessionId: text('session_id'),
  eventId: text('event_id'),
  until: epochMs('until').notNull(),
});

/** Running totals, which outlast retention and are shared by all replicas. */
export const deliveryCounts = pgTable('delivery_counts', {
  name: text('name').primaryKey(),
  count: bigint('count', { mode: 'number' }).notNull(),
});

export type DestinationRow = typeof destinations.$inferSelect;
export type PresenceRow = typeof presences.$inferSelect;
export type DeliveryRow = typeof deliveries.$inferSelect;

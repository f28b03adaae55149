import { sql } from 'drizzle-orm';
import { bigint, boolean, index, integer, pgSequence, pgTable, text } from 'drizzle-orm/pg-core';
import type { Answer, EventContent, EventKind, EventState, HubEvent, PublishRequest } from '../../contract/event.ts';
import type { EventType, Level } from '../../contract/event-types.ts';
import type { FormField } from '../../contract/form.ts';
import type { SessionState } from '../../contract/session.ts';
import { epochMs, jsonText } from './columns.ts';

/** Positions on the feed. Only the writer draws from it, under its lock, so they follow commit order. */
export const changes = pgSequence('changes');

/** `session` is what the request said of its session, for readers to whom the session's own row is not open. */
export type StoredContent = Omit<EventContent, 'detail'> &
  Pick<PublishRequest, 'url' | 'image' | 'attachment' | 'assets' | 'host' | 'session' | 'delaySeconds'>;

export const events = pgTable(
  'events',
  {
    id: text('id').primaryKey(),
    seq: bigint('seq', { mode: 'number' }).notNull().unique(),
    change: bigint('change', { mode: 'number' }).notNull(),
    /** The id of the token or worker that sent it, or `hub`. */
    owner: text('owner').notNull(),
    digest: text('digest').notNull(),
    kind: text('kind').$type<EventKind>().notNull(),
    state: text('state').$type<EventState>().notNull(),
    sessionId: text('session_id'),
    project: text('project'),
    type: text('type').$type<EventType>(),
    level: text('level').$type<Level>().notNull(),
    code: text('code'),
    selfHealing: boolean('self_healing').notNull(),
    /** A send with buttons: it takes one answer, and is no decision. */
    hasButtons: boolean('has_buttons').notNull(),
    key: text('key'),
    dedupe: text('dedupe'),
    title: text('title').notNull(),
    message: text('message').notNull(),
    content: jsonText('content').$type<StoredContent>().notNull(),
    /** The parts that may be large, which lists and the feed leave out. */
    bulk: jsonText('bulk').$type<{ fields?: FormField[]; detail?: EventContent['detail'] }>(),
    /** The size of its text, for retention. */
    bytes: integer('bytes').notNull(),
    createdAt: epochMs('created_at').notNull(),
    expiresAt: epochMs('expires_at'),
    snoozedUntil: epochMs('snoozed_until'),
    closedAt: epochMs('closed_at'),
    /** The name of the device that answered or declined. */
    closedBy: text('closed_by'),
    answer: jsonText('answer').$type<Answer>(),
    cancelled: jsonText('cancelled').$type<HubEvent['cancelled']>(),
    collectedAt: epochMs('collected_at'),
    seenAt: epochMs('seen_at'),
    clearedAt: epochMs('cleared_at'),
    /** Why it was cleared. A replaced send is still delivered, since the sends that replace it do not buzz. */
    clearedBy: text('cleared_by').$type<'person' | 'agent' | 'replacement'>(),
    needsYou: boolean('needs_you')
      .notNull()
      .generatedAlwaysAs(
        sql`state = 'pending' or (seen_at is null and (level = 'critical' or (level = 'warning' and not self_healing) or coalesce(code, '') in ('session.blocked', 'session.failed')))`,
      ),
  },
  (table) => [
    index('events_changed').on(table.change),
    index('events_of_session').on(table.sessionId, table.seq).where(sql`session_id is not null`),
    // Clearing an event also marks it seen, so these need no test of `cleared_at`.
    index('events_unseen').on(table.sessionId).where(sql`seen_at is null`),
    index('events_needing_you').on(table.seq).where(sql`needs_you`),
    index('events_missed').on(table.seq).where(sql`state = 'expired' and seen_at is null`),
    index('events_pending').on(table.sessionId).where(sql`state = 'pending'`),
    index('events_expiring').on(table.expiresAt).where(sql`state = 'pending'`),
    index('events_with_buttons').on(table.seq).where(sql`has_buttons and closed_at is null`),
    index('events_keyed').on(table.owner, table.key, table.seq).where(sql`key is not null`),
    index('events_deduped').on(table.owner, table.dedupe, table.expiresAt).where(sql`dedupe is not null`),
  ],
);

/** When an agent last waited on an event. Apart from it, since a stamp there would rewrite a wide row and all its indexes. */
export const waitStamps = pgTable('wait_stamps', {
  eventId: text('event_id')
    .primaryKey()
    .references(() => events.id, { onDelete: 'cascade' }),
  at: epochMs('at').notNull(),
});

export const sessions = pgTable(
  'sessions',
  {
    id: text('id').primaryKey(),
    change: bigint('change', { mode: 'number' }).notNull(),
    /** Only its owner changes a session. Revoking the owner frees it for the next one. */
    owner: text('owner'),
    agent: text('agent'),
    project: text('project'),
    title: text('title'),
    host: text('host'),
    cost: text('cost'),
    background: boolean('background'),
    /** As reported. A pending decision makes the session blocked whatever this says. */
    state: text('state').$type<SessionState>().notNull(),
    stateAt: epochMs('state_at').notNull(),
    /** The send that announced the state. */
    noticeId: text('notice_id'),
    /** Whether this turn has had its `--final`. */
    finalSent: boolean('final_sent').notNull().default(false),
    /** These two are by the agent's clock. */
    reportedAt: epochMs('reported_at'),
    turnStartedAt: epochMs('turn_started_at'),
    startedAt: epochMs('started_at').notNull(),
    lastActivityAt: epochMs('last_activity_at').notNull(),
  },
  (table) => [index('sessions_changed').on(table.change)],
);

export type EventRow = typeof events.$inferSelect;
export type SessionRow = typeof sessions.$inferSelect;

import { sql } from 'drizzle-orm';
import { customType, index, integer, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import { epochMs } from './columns.ts';
import { events } from './events.ts';

const bytea = customType<{ data: Uint8Array }>({ dataType: () => 'bytea' });

/** One row for each attempt at an upload, so that two attempts under one id never mix their chunks. */
export const files = pgTable(
  'files',
  {
    upload: text('upload').primaryKey(),
    /** The client's id, which the first attempt to finish takes. Until then there is no file. */
    id: text('id').unique(),
    /** The id of the token or worker that sent it, or `person` for any paired device. */
    owner: text('owner').notNull(),
    name: text('name').notNull(),
    size: integer('size').notNull().default(0),
    sha256: text('sha256').notNull().default(''),
    /** A file belongs to one event, and goes with it. */
    eventId: text('event_id').references(() => events.id, { onDelete: 'cascade' }),
    createdAt: epochMs('created_at').notNull(),
  },
  (table) => [
    index('files_of_event').on(table.eventId),
    index('files_unattached').on(table.createdAt).where(sql`event_id is null`),
  ],
);

export const fileChunks = pgTable(
  'file_chunks',
  {
    upload: text('upload')
      .notNull()
      .references(() => files.upload, { onDelete: 'cascade' }),
    /** Where in the file its first byte is. */
    start: integer('start').notNull(),
    data: bytea('data').notNull(),
  },
  (table) => [primaryKey({ columns: [table.upload, table.start] })],
);

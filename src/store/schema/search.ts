import { bigint, customType, index, pgTable } from 'drizzle-orm/pg-core';
import { events } from './events.ts';

const tsvector = customType<{ data: string }>({ dataType: () => 'tsvector' });

/** Derived from `events` after their commit, and rebuilt if it is emptied. */
export const eventWords = pgTable(
  'event_words',
  {
    seq: bigint('seq', { mode: 'number' })
      .primaryKey()
      .references(() => events.seq, { onDelete: 'cascade' }),
    words: tsvector('words').notNull(),
  },
  // Merging the pending list blocks an embedded hub, for a time that grows with this size in KB.
  (table) => [index('event_words_found').using('gin', table.words).with({ gin_pending_list_limit: 1024 })],
);

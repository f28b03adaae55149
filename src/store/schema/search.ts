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
  // A search reads the whole pending list once for each era, so the list is kept short.
  (table) => [index('event_words_found').using('gin', table.words).with({ gin_pending_list_limit: 256 })],
);

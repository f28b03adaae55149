// A GIN index cannot return its matches newest first, so a common word would cost as much as all its matches. Each row
// therefore also carries the era of its feed position as a word, and a search walks back era by era until its page is
// full. The filters are words too, which saves the events table an index for each.
import { hash } from 'node:crypto';
import { asc, desc, gt, sql } from 'drizzle-orm';
import type { EventState } from '../../contract/event.ts';
import { type Db, rowsOf } from '../driver.ts';
import { events } from '../schema/events.ts';
import { readEvents, type StoredEvent } from './read-events.ts';

const eraLength = 32_768;
const maxWordLength = 64;
/** A tsvector holds under 1 MB. */
const maxWords = 8000;
const word =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}])+|\p{Extended_Pictographic}/gu;

/** Whole words, without case or accents. Where a script has no spaces, each character is a word. */
function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain.match(word)?.map((found) => (found.length > maxWordLength ? hash('md5', found) : found));
  return [...new Set(words)].slice(0, maxWords);
}

interface Facets {
  project?: string | null;
  session?: string | null;
  type?: string | null;
  level?: string | null;
  /** Its state may change, but not whether it is a decision. */
  decision?: boolean;
}

function facetWords({ project, session, type, level, decision }: Facets): string[] {
  return [
    project && `p_${hash('md5', project).slice(0, 16)}`,
    session && `s_${hash('md5', session).slice(0, 16)}`,
    type && `t_${type}`,
    level && `l_${level}`,
    decision && 'k_decision',
  ].filter((facet): facet is string => Boolean(facet));
}

const indexed = {
  seq: events.seq,
  kind: events.kind,
  sessionId: events.sessionId,
  project: events.project,
  type: events.type,
  level: events.level,
  code: events.code,
  title: events.title,
  message: events.message,
  content: events.content,
};

export type Indexable = Pick<StoredEvent, keyof typeof indexed> & { sessionTitle: string | null };

/** Indexes the next events that lack it, and returns how many those were. */
export async function indexNextEvents(db: Db, textOf: (event: Indexable) => string, limit: number): Promise<number> {
  const next = await db
    .select({
      ...indexed,
      sessionTitle: sql<string | null>`(select title from sessions where id = "events"."session_id")`,
    })
    .from(events)
    .where(gt(events.seq, sql`(select coalesce(max(seq), 0) from event_words)`))
    .orderBy(asc(events.seq))
    .limit(limit);
  if (next.length === 0) return 0;
  const rows = next.map((event) => ({
    seq: event.seq,
    words: [
      `e_${Math.floor(event.seq / eraLength)}`,
      ...facetWords({
        project: event.project,
        session: event.sessionId,
        type: event.type,
        level: event.level,
        decision: event.kind !== 'send',
      }),
      ...wordsOf(textOf(event)),
    ].join(' '),
  }));
  // Retention may have deleted one of them meanwhile.
  await db.execute(sql`insert into event_words (seq, words)
    select seq, array_to_tsvector(string_to_array(words, ' '))
    from json_to_recordset(${JSON.stringify(rows)}::text::json) as found(seq bigint, words text),
    lateral (select from events where seq = found.seq for key share) still_there
    on conflict do nothing`);
  return next.length;
}

/** New words gather in a list that is cheap to add to, and that a search would read whole for each era. */
export async function mergeNewWords(db: Db): Promise<void> {
  await db.execute(sql`select gin_clean_pending_list('event_words_found')`);
}

export interface Search extends Omit<Facets, 'decision'> {
  q?: string;
  state?: EventState;
  before?: number;
  limit: number;
}

export async function searchEvents(db: Db, search: Search): Promise<StoredEvent[]> {
  const { q = '', state, before = Number.MAX_SAFE_INTEGER, limit } = search;
  const asked = wordsOf(q);
  if (q.trim() && asked.length === 0) return [];
  const words = [...asked, ...facetWords({ ...search, decision: state && state !== 'sent' })];
  const query = words.map((each) => `'${each}' & `).join('');
  const found = await rowsOf<{ id: string }>(
    db,
    sql`select event.id
    from generate_series((select least(max(seq), ${before}::bigint) from event_words) / ${eraLength}::int, 0, -1) era,
    lateral (select seq from event_words where words @@ (${query}::text || 'e_' || era)::tsquery and seq + 0 < ${before}::bigint
      order by seq + 0 desc offset 0) match,
    lateral (select id from events where seq = match.seq and cleared_at is null
      ${state ? sql`and state = ${state}` : sql``} offset 0) event
    limit ${limit}`,
  );
  const ids = found.map(({ id }) => id);
  return readEvents(db, ids, { brief: true, order: desc(events.seq) });
}

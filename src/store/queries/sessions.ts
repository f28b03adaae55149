import { desc, eq, getTableColumns, type SQL, sql } from 'drizzle-orm';
import type { SessionRef } from '../../contract/session.ts';
import { type Db, nextChange, rowsOf } from '../driver.ts';
import { type SessionRow, sessions } from '../schema/events.ts';
import type { Tx } from '../writer.ts';
import type { StoredEvent } from './read-events.ts';

export interface StoredSession extends SessionRow {
  pendingDecisions: number;
  unseen: number;
  noticeUnseen: boolean;
}

const counts = {
  pendingDecisions: sql<number>`(select count(*)::int from events e where e.session_id = "sessions"."id" and e.state = 'pending')`,
  unseen: sql<number>`(select count(*)::int from
    (select from events e where e.session_id = "sessions"."id" and e.seen_at is null limit 1000) some_unseen)`,
  noticeUnseen: sql<boolean>`coalesce((select e.seen_at is null from events e where e.id = "sessions"."notice_id"), false)`,
};

export function selectSessions(db: Db, where: SQL | undefined): Promise<StoredSession[]> {
  return db
    .select({ ...getTableColumns(sessions), ...counts })
    .from(sessions)
    .where(where)
    .orderBy(desc(sessions.lastActivityAt));
}

// Every hook waits for a read and a save, and Drizzle takes longer to build either than the database to run it.
const columns = Object.entries(getTableColumns(sessions)).map(([key, { name }]) => ({ key, name }));
const listOf = (term: (column: { key: string; name: string }) => string): SQL => sql.raw(columns.map(term).join(', '));
const namedByKey = listOf(({ key, name }) => `${name} as "${key}"`);
const names = listOf(({ name }) => name);
const replacements = listOf(({ name }) => `${name} = excluded.${name}`);

export async function readSession(db: Db, id: string): Promise<StoredSession | undefined> {
  const [row] = await rowsOf<{ session: string }>(
    db,
    sql`select to_json(found)::text as session from (select ${namedByKey}, ${counts.pendingDecisions} as "pendingDecisions",
      ${counts.unseen} as unseen, ${counts.noticeUnseen} as "noticeUnseen" from sessions where id = ${id}) found`,
  );
  return row && JSON.parse(row.session);
}

export function listActiveSessions(db: Db, limit: number): Promise<StoredSession[]> {
  const recent = sql`array(select id from sessions order by change desc limit ${limit})`;
  const blocked = sql`array(select distinct session_id from events where state = 'pending')`;
  return selectSessions(db, sql`${sessions.id} = any(${recent} || ${blocked})`);
}

export async function saveSession(tx: Tx, session: Omit<SessionRow, 'change'>): Promise<void> {
  const row: Record<string, unknown> = { ...session, change: nextChange };
  const values = columns.map(({ key }) => row[key]);
  await tx.db.execute(
    sql`insert into sessions (${names}) values ${values} on conflict (id) do update set ${replacements}`,
  );
  tx.signal('changed', session.owner ?? undefined);
}

export async function updateSession(tx: Tx, id: string, change: Partial<SessionRow>): Promise<void> {
  await tx.db
    .update(sessions)
    .set({ ...change, change: nextChange })
    .where(eq(sessions.id, id));
  tx.signal('changed', '');
}

/** Lets the next token or worker that names them take over a removed owner's sessions. */
export async function releaseSessions(tx: Tx, owner: string): Promise<void> {
  await tx.db.update(sessions).set({ owner: null }).where(eq(sessions.owner, owner));
}

export interface Activity extends SessionRef {
  owner: string;
  at: number;
}

export type NotedSession = NonNullable<StoredEvent['sessionFacts']> &
  Pick<SessionRow, 'id' | 'owner' | 'state' | 'noticeId'>;

const noteHead = sql.raw(`with activity as (select * from json_to_recordset(`);
const noteTail =
  sql.raw(`::text::json) as activity(id text, owner text, agent text, project text, title text, host text,
    cost text, background boolean, at bigint)),
  noted as (
    insert into sessions as s (id, change, owner, agent, project, title, host, cost, background, state, state_at,
      started_at, last_activity_at)
    select id, nextval('changes'), owner, agent, project, title, host, cost, background, 'running', at, at, at from activity
    on conflict (id) do update set change = excluded.change, owner = excluded.owner,
      agent = coalesce(excluded.agent, s.agent), project = coalesce(excluded.project, s.project),
      title = coalesce(excluded.title, s.title), host = coalesce(excluded.host, s.host),
      cost = coalesce(excluded.cost, s.cost), background = coalesce(s.background, excluded.background),
      last_activity_at = excluded.last_activity_at
    where s.owner is null or s.owner = excluded.owner
    returning id, owner, state, notice_id as "noticeId", agent, project, title, host, cost, background
  )
  select json_agg(noted)::text as result from noted`);

/**
 * Records what events said of their sessions, one entry for each session, and returns those that are their senders'
 * own. `background` is taken only once, so that the switch on the session's page is not undone by the next event.
 */
export async function noteActivity(tx: Tx, activity: Activity[]): Promise<NotedSession[]> {
  const [row] = await rowsOf<{ result: string | null }>(tx.db, sql`${noteHead}${JSON.stringify(activity)}${noteTail}`);
  return JSON.parse(row?.result ?? '[]');
}

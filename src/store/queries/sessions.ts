import { desc, eq, getTableColumns, type SQL, sql } from 'drizzle-orm';
import { type Db, nextChange, rowsOf } from '../driver.ts';
import { type SessionRow, sessions } from '../schema/events.ts';
import type { Tx } from '../writer.ts';

interface SessionStanding extends SessionRow {
  pendingDecisions: number;
}

export interface StoredSession extends SessionStanding {
  unseen: number;
  noticeUnseen: boolean;
}

const counts = {
  // Any token can name a session in an ask. One that has lost its owner keeps its old asks.
  pendingDecisions: sql<number>`(select count(*)::int from events e where e.session_id = "sessions"."id"
    and e.state = 'pending' and e.owner = coalesce("sessions"."owner", e.owner))`,
  unseen: sql<number>`(select count(*)::int from
    (select from events e where e.session_id = "sessions"."id" and e.seen_at is null limit 100) some_unseen)`,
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
const withPending = sql`${namedByKey}, ${counts.pendingDecisions} as "pendingDecisions"`;
const withCounts = sql`${withPending}, ${counts.unseen} as unseen, ${counts.noticeUnseen} as "noticeUnseen"`;

/** As one JSON text, in which both drivers give a `bigint` as a number. */
async function sessionOf<Session = StoredSession>(db: Db, query: SQL): Promise<Session | undefined> {
  const [row] = await rowsOf<{ session: string }>(
    db,
    sql`with found as (${query}) select to_json(found)::text as session from found`,
  );
  return row && JSON.parse(row.session);
}

export function readSession(db: Db, id: string): Promise<StoredSession | undefined> {
  return sessionOf(db, sql`select ${withCounts} from sessions where id = ${id}`);
}

/** Without the count of unseen events, which costs more than all the rest in a long session. */
export function readStanding(db: Db, id: string): Promise<SessionStanding | undefined> {
  return sessionOf(db, sql`select ${withPending} from sessions where id = ${id}`);
}

export function listActiveSessions(db: Db, limit: number): Promise<StoredSession[]> {
  const recent = sql`array(select id from sessions order by change desc limit ${limit})`;
  const blocked = sql`array(select distinct session_id from events where state = 'pending')`;
  return selectSessions(db, sql`${sessions.id} = any(${recent} || ${blocked})`);
}

export async function saveSession(tx: Tx, session: Omit<SessionRow, 'change'>): Promise<StoredSession> {
  const row: Record<string, unknown> = { ...session, change: nextChange };
  const values = columns.map(({ key }) => row[key]);
  const upsert = sql`insert into sessions (${names}) values ${values} on conflict (id) do update set ${replacements}`;
  tx.signal('changed', session.owner ?? undefined);
  return (await sessionOf(tx.db, sql`${upsert} returning ${withCounts}`)) as StoredSession;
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

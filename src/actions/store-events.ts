import { type Activity, insertEvents, type NewEvent, type NotedSession } from '../store/queries/insert-events.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import { updateSession } from '../store/queries/sessions.ts';
import { markSeen } from '../store/queries/update-events.ts';
import type { Tx } from '../store/writer.ts';

function activityOf(drafts: NewEvent[]): Activity[] {
  const bySession = new Map<string, Activity>();
  for (const { owner, project, content, createdAt } of drafts) {
    const { session } = content;
    const earlier = session && bySession.get(session.id);
    if (!session || (earlier && earlier.owner !== owner)) continue;
    bySession.set(session.id, {
      id: session.id,
      agent: session.agent ?? earlier?.agent,
      title: session.title ?? earlier?.title,
      project: session.project ?? project ?? earlier?.project,
      host: session.host ?? content.host ?? earlier?.host,
      cost: content.cost ?? session.cost ?? earlier?.cost,
      background: earlier?.background ?? session.background,
      owner,
      at: createdAt,
    });
  }
  return [...bySession.values()];
}

/** An agent that speaks is running, and its `--final` is the notice that it has finished. */
async function followState(tx: Tx, session: NotedSession, event: StoredEvent): Promise<void> {
  const { final, automatic } = event.content;
  if (!final && (automatic || session.state === 'running')) return;
  // A progress note after a `--final` does not make the closing message old news.
  const resolved = final || session.state !== 'finished' ? session.noticeId : null;
  if (resolved) await markSeen(tx, [resolved], event.createdAt);
  session.state = final ? 'finished' : 'running';
  if (final || resolved) session.noticeId = final ? event.id : null;
  const { state, noticeId } = session;
  await updateSession(tx, session.id, { state, noticeId, stateAt: event.createdAt, ...(final && { finalSent: true }) });
}

/** Stores events with their deliveries and sessions. Undefined stands for one whose id was taken already. */
export async function storeEvents(tx: Tx, drafts: NewEvent[]): Promise<(StoredEvent | undefined)[]> {
  const inserted = await insertEvents(tx, drafts, activityOf(drafts), false);
  for (const event of inserted?.events ?? []) {
    const session = event?.sessionFacts && inserted?.sessions.get(event.sessionId ?? '');
    if (event && session) await followState(tx, session, event);
  }
  return inserted?.events ?? [];
}

/** The same in one statement, for events that are not final. If a session is not running, it stores nothing and returns undefined. */
export async function storeEventsAtOnce(tx: Tx, drafts: NewEvent[]): Promise<(StoredEvent | undefined)[] | undefined> {
  return (await insertEvents(tx, drafts, activityOf(drafts), true))?.events;
}

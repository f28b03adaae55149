import type { NewEvent } from '../store/queries/insert-events.ts';
import { insertEvents } from '../store/queries/insert-events.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import { type Activity, type NotedSession, noteActivity, updateSession } from '../store/queries/sessions.ts';
import { markSeen } from '../store/queries/update-events.ts';
import type { Tx } from '../store/writer.ts';

function activityOf(stored: StoredEvent[]): Activity[] {
  const bySession = new Map<string, Activity>();
  for (const { owner, project, content, createdAt } of stored) {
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
  const results = await insertEvents(tx, drafts);
  const stored = results.filter((event) => event !== undefined);
  const activity = activityOf(stored);
  if (activity.length === 0) return results;
  const sessions = new Map((await noteActivity(tx, activity)).map((session) => [session.id, session]));
  for (const event of stored) {
    const session = sessions.get(event.sessionId ?? '');
    if (session?.owner !== event.owner) continue;
    event.sessionFacts = session;
    await followState(tx, session, event);
  }
  return results;
}

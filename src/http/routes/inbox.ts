import * as z from 'zod';
import { findSession, setBackground } from '../../actions/report-session.ts';
import { clearInbox, markInboxSeen } from '../../actions/tidy-inbox.ts';
import { type EventPage, eventStates, type HubEvent } from '../../contract/event.ts';
import { eventTypeNames, levels } from '../../contract/event-types.ts';
import type { Inbox } from '../../contract/inbox.ts';
import { chars, shortText } from '../../contract/schemas/text.ts';
import { ackLevels, type HubSession } from '../../contract/session.ts';
import type { Hub } from '../../hub.ts';
import { catchUpSearchIndex } from '../../jobs/search-index.ts';
import { iso, presentJudged, presentSession } from '../../live/present.ts';
import { feedHead } from '../../store/queries/feed.ts';
import { countInbox, listMissed, listNeedingYou } from '../../store/queries/inbox.ts';
import { listEvents, type StoredEvent } from '../../store/queries/read-events.ts';
import { searchEvents } from '../../store/queries/search.ts';
import { listActiveSessions, type StoredSession } from '../../store/queries/sessions.ts';
import { pageOf, pageQuery } from '../paging.ts';
import { type Call, defineRoute, type Route } from '../route.ts';

const homeSessions = 200;

const scope = {
  ids: z.array(shortText).max(5000).optional(),
  session: shortText.optional(),
  project: shortText.optional(),
  upTo: z.int().min(0).optional(),
};

const listQuery = z.object({
  ...pageQuery,
  q: chars(250).optional(),
  session: shortText.optional(),
  project: shortText.optional(),
  type: z.enum(eventTypeNames).optional(),
  level: z.enum(levels).optional(),
  state: z.enum(eventStates).optional(),
});

function withWorker(hub: Hub, session: StoredSession): HubSession {
  return presentSession(session, hub.workers.describe(session.owner ?? ''));
}

function presenter(call: Call): (event: StoredEvent) => HubEvent {
  return (event) => presentJudged(call.hub, event, call, 'screen');
}

export const inboxRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/events',
    summary: 'List or search events, newest first',
    who: ['device', 'reader'],
    query: listQuery,
    async handle(call): Promise<EventPage> {
      const { hub, query } = call;
      const searching = query.q?.trim() || query.project || query.type || query.level || query.state;
      if (searching) await catchUpSearchIndex(hub);
      const rows = await (searching ? searchEvents : listEvents)(hub.store.db, { ...query, limit: query.limit + 1 });
      return pageOf(rows, query.limit, ({ seq }) => seq, presenter(call));
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/inbox',
    summary: 'Read what needs you, the sessions and the counts',
    who: ['device', 'reader'],
    async handle(call): Promise<Inbox> {
      const { db } = call.hub.store;
      // Read first: the feed then repeats whatever changes during the other reads, and misses nothing.
      const cursor = await feedHead(db);
      const [needsYou, missed, sessions, counts] = await Promise.all([
        listNeedingYou(db),
        listMissed(db),
        listActiveSessions(db, homeSessions),
        countInbox(db),
      ]);
      return {
        cursor,
        now: iso(Date.now()),
        needsYou: needsYou.map(presenter(call)),
        missed: missed.map(presenter(call)),
        sessions: sessions.map((session) => withWorker(call.hub, session)),
        counts,
      };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/inbox/seen',
    summary: 'Mark events seen, leaving pending decisions',
    who: ['device'],
    body: z.strictObject({ ...scope, level: z.enum(ackLevels) }),
    handle: ({ hub, body, now }) => markInboxSeen(hub.store, body, now),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/inbox/clear',
    summary: 'Clear events, keeping what needs you',
    who: ['device'],
    body: z.strictObject({ ...scope, what: z.enum(['informational', 'history']) }),
    handle: ({ hub, body, now }) => clearInbox(hub.store, body, now),
  }),
  defineRoute({
    method: 'GET',
    path: '/api/sessions/:id',
    summary: 'Read a session',
    who: ['device', 'reader'],
    handle: async ({ hub, id }) => withWorker(hub, await findSession(hub.store.db, id)),
  }),
  defineRoute({
    method: 'PATCH',
    path: '/api/sessions/:id',
    summary: 'Move a session to or from the background',
    who: ['device'],
    body: z.strictObject({ background: z.boolean() }),
    handle: async ({ hub, id, body }) => withWorker(hub, await setBackground(hub.store, id, body.background)),
  }),
];

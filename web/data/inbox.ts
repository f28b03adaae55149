import { batch, computed, signal } from '@preact/signals';
import { ApiError } from '../../src/contract/errors.ts';
import { type EventPage, type HubEvent, isOpen } from '../../src/contract/event.ts';
import type { BulkResult, Inbox, InboxScope } from '../../src/contract/inbox.ts';
import { limits } from '../../src/contract/limits.ts';
import type { AckLevel, HubSession } from '../../src/contract/session.ts';
import { api } from './api.ts';
import { setHubTime } from './clock.ts';
import { canBeSeen, clearsAtGlance, isMissed, isUnread } from './event-rules.ts';
import { allEvents, mergeEvent, mergeEvents, mergeSessions, patchEvents } from './store.ts';

/** Whether the store has something to show: the hub's state, or offline the last one saved. */
export const inboxReady = signal(false);

/** How far back history is held without a gap, and the `before` of the page after that. */
export const historyEnd = signal<{ seq: number; next: string | null }>({ seq: 0, next: null });

/** Unread events further back than `historyEnd`, which only the hub can count. */
export const olderUnread = signal(0);

export const needingYou = computed(() => allEvents.value.filter((event) => event.needsYou));

/** What does not need you, without the stray older events that a search or a timeline brought in. */
export const activity = computed(() =>
  allEvents.value.filter((event) => !event.needsYou && event.seq >= historyEnd.value.seq),
);

export const counts = computed(() => ({
  needsYou: needingYou.value.length,
  unread: activity.value.filter(isUnread).length + olderUnread.value,
}));

/** Reads one event whole, with the fields and detail that lists leave out. */
export async function loadEvent(id: string): Promise<void> {
  mergeEvent(await api<HubEvent>('GET', `/api/events/${encodeURIComponent(id)}`));
}

export async function listEvents(query: Record<string, string>): Promise<EventPage> {
  const page = await api<EventPage>('GET', `/api/events?${new URLSearchParams(query)}`);
  mergeEvents(page.items);
  return page;
}

export async function callSession(method: 'GET' | 'PATCH', id: string, body?: object): Promise<void> {
  mergeSessions([await api<HubSession>(method, `/api/sessions/${encodeURIComponent(id)}`, body)]);
}

export function fetchInbox(): Promise<Inbox> {
  return api<Inbox>('GET', '/api/inbox');
}

export function applyInbox(inbox: Inbox): void {
  batch(() => {
    setHubTime(inbox.now);
    mergeEvents([...inbox.needsYou, ...inbox.missed]);
    mergeSessions(inbox.sessions);
    const held = activity.peek().filter((event) => isUnread(event) && event.seq <= inbox.cursor).length;
    olderUnread.value = historyEnd.peek().next ? Math.max(0, inbox.counts.unread - held) : 0;
  });
}

/** Brings in what stays off the feed: whether agents are waiting, and the count of what is not held. */
export async function refreshInbox(): Promise<Inbox> {
  const inbox = await fetchInbox();
  applyInbox(inbox);
  const listed = new Set([...inbox.needsYou, ...inbox.missed].map(({ id }) => id));
  // Sends with live buttons, and anything read just before the feed began that has closed since.
  const unlisted = allEvents.peek().filter((event) => (isOpen(event) || isMissed(event)) && !listed.has(event.id));
  for (const { id } of unlisted.slice(0, 10)) loadEvent(id).catch(() => {});
  return inbox;
}

export async function loadHistory(before?: string): Promise<void> {
  const { items, next } = await listEvents(before ? { before, limit: `${limits.pageItems}` } : {});
  batch(() => {
    historyEnd.value = { seq: next ? (items.at(-1)?.seq ?? 0) : 0, next };
    if (before) olderUnread.value = next ? Math.max(0, olderUnread.peek() - items.filter(isUnread).length) : 0;
  });
}

export function inScope(event: HubEvent, { ids, session, project, upTo = Infinity }: InboxScope): boolean {
  return (
    event.seq <= upTo &&
    (!ids || ids.includes(event.id)) &&
    (session === undefined || event.session?.id === session) &&
    (project === undefined || event.project === project)
  );
}

/** Keeps a bulk action off whatever the person cannot have seen yet. */
export function asOfNow(scope: InboxScope): InboxScope {
  return { ...scope, upTo: allEvents.peek()[0]?.seq ?? 0 };
}

export async function markSeen(level: AckLevel, wanted: InboxScope): Promise<void> {
  const scope = asOfNow(wanted);
  await api<BulkResult>('POST', '/api/inbox/seen', { level, ...scope });
  const marked = allEvents.peek().filter(level === 'glanced' ? clearsAtGlance : canBeSeen);
  patchEvents(
    marked.filter((event) => inScope(event, scope)),
    { seenAt: new Date().toISOString(), needsYou: false },
  );
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && (error.code === 'not_found' || error.code === 'invalid');
}

import { batch, signal } from '@preact/signals';
import type { HubEvent } from '../../src/contract/event.ts';
import type { HubSession } from '../../src/contract/session.ts';
import { version } from '../../src/contract/version.ts';
import { online } from './connection.ts';
import { isMissed } from './event-rules.ts';
import { inboxReady } from './inbox.ts';
import { allEvents, allSessions, mergeEvents, mergeSessions } from './store.ts';
import { readStored, writeStored } from './stored.ts';

interface Snapshot {
  version: string;
  at: string;
  events: HubEvent[];
  sessions: HubSession[];
}

const key = 'snapshot';
const mostEvents = 300;
const newestEvents = 100;
const mostChars = 2000;

/** When what is shown was last known to be current. */
export const currentAt = signal<string>();

function shortened(text: string): string {
  return text.length > mostChars ? `${text.slice(0, mostChars)}…` : text;
}

/** Keeps enough in this browser to open the app without the hub. */
export function saveSnapshot(): void {
  const events = allEvents
    .peek()
    .filter((event, index) => index < newestEvents || event.needsYou || isMissed(event))
    .slice(0, mostEvents)
    .map(({ fields, detail, shared, ...event }) => ({ ...event, message: shortened(event.message) }));
  const at = currentAt.peek();
  if (at) writeStored(key, { version, at, events, sessions: allSessions.peek().slice(0, 200) } satisfies Snapshot);
}

/** Shows the saved state, if there is one, read-only. */
export function restoreSnapshot(): void {
  const saved = readStored(key) as Partial<Snapshot> | null | undefined;
  if (saved?.version !== version || !Array.isArray(saved.events) || !Array.isArray(saved.sessions)) return;
  const { events, sessions, at } = saved;
  batch(() => {
    mergeEvents(events);
    mergeSessions(sessions);
    currentAt.value = at;
    online.value = false;
    inboxReady.value = true;
  });
}

export function dropSnapshot(): void {
  currentAt.value = undefined;
  writeStored(key, undefined);
}

import { computed, signal } from '@preact/signals';
import type { HubEvent } from '../../src/contract/event.ts';
import type { HubSession } from '../../src/contract/session.ts';

const events = new Map<string, HubEvent>();
const sessions = new Map<string, HubSession>();
const eventsVersion = signal(0);
const sessionsVersion = signal(0);

/** Every event held that is not cleared, newest first. */
export const allEvents = computed(() => {
  eventsVersion.value;
  return [...events.values()].filter((event) => !event.clearedAt).sort((a, b) => b.seq - a.seq);
});

/** Most recently active first. */
export const allSessions = computed(() => {
  sessionsVersion.value;
  return [...sessions.values()].sort((a, b) => Date.parse(b.lastActivityAt) - Date.parse(a.lastActivityAt));
});

export function eventById(id: string): HubEvent | undefined {
  eventsVersion.value;
  return events.get(id);
}

export function sessionById(id: string | undefined): HubSession | undefined {
  sessionsVersion.value;
  return id === undefined ? undefined : sessions.get(id);
}

/** Takes in events from any reply or from the feed. An older copy never replaces a newer one. */
export function mergeEvents(incoming: readonly HubEvent[]): void {
  for (const event of incoming) {
    const held = events.get(event.id);
    const newer = held && held.change > event.change ? held : event;
    // Lists and the feed leave these out, and they never change. Keeping the first copy also keeps its identity.
    const fields = held?.fields ?? event.fields;
    const detail = held?.detail ?? event.detail;
    const assets = event.assets ?? held?.assets;
    const waiting = newer.receipt.waiting ?? held?.receipt.waiting;
    events.set(event.id, { ...newer, fields, detail, assets, receipt: { ...newer.receipt, waiting } });
  }
  if (incoming.length) eventsVersion.value = eventsVersion.peek() + 1;
}

export function mergeEvent(event: HubEvent): void {
  mergeEvents([event]);
}

export function mergeSessions(incoming: readonly HubSession[]): void {
  for (const session of incoming) {
    if ((sessions.get(session.id)?.change ?? 0) <= session.change) sessions.set(session.id, session);
  }
  if (incoming.length) sessionsVersion.value = sessionsVersion.peek() + 1;
}

/** Shows a change that the hub has confirmed, ahead of the feed. */
export function patchEvents(changed: readonly HubEvent[], patch: Partial<HubEvent>): void {
  mergeEvents(changed.map((event) => ({ ...event, ...patch })));
}

export function forgetAll(): void {
  events.clear();
  sessions.clear();
  eventsVersion.value = eventsVersion.peek() + 1;
  sessionsVersion.value = sessionsVersion.peek() + 1;
}

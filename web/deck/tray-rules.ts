import type { HubEvent } from '../../src/contract/event.ts';
import type { InboxCounts } from '../../src/contract/inbox.ts';
import type { HubSession } from '../../src/contract/session.ts';
import { isUnread, oldestFirst } from '../data/event-rules.ts';

export function needsYouWords(count: number): string {
  return `${count} ${count === 1 ? 'needs' : 'need'} you`;
}

export function countWords({ needsYou, unread }: InboxCounts): string {
  if (needsYou === 0) return unread ? `${unread} unread` : 'All caught up';
  return needsYouWords(needsYou) + (unread ? ` · ${unread} earlier` : '');
}

export function badgeText(count: number): string {
  return count > 99 ? '99+' : `${count}`;
}

export interface TrayGroup {
  key: string;
  /** The newest first. */
  events: [HubEvent, ...HubEvent[]];
  unread: number;
  collapsed: boolean;
}

export type TrayRow = { key: string } & ({ needs: number } | { group: TrayGroup } | { event: HubEvent });

/** What needs you, oldest first; then a group for each session, or project without one, the latest first. */
export function trayRows(
  needing: readonly HubEvent[],
  activity: readonly HubEvent[],
  collapsed: ReadonlySet<string>,
): TrayRow[] {
  const groups = new Map<string, TrayGroup>();
  for (const event of activity) {
    const key = event.session ? `session ${event.session.id}` : `project ${event.project ?? ''}`;
    const unread = Number(isUnread(event));
    const group = groups.get(key);
    if (group) {
      group.events.push(event);
      group.unread += unread;
    } else groups.set(key, { key, events: [event], unread, collapsed: collapsed.has(key) });
  }

  const rows: TrayRow[] = needing.length ? [{ key: 'needs', needs: needing.length }] : [];
  for (const event of oldestFirst(needing)) rows.push({ key: event.id, event });
  for (const group of groups.values()) {
    rows.push({ key: group.key, group });
    if (!group.collapsed) for (const event of group.events) rows.push({ key: event.id, event });
  }
  return rows;
}

export interface BackgroundRow {
  sessionId: string;
  word: 'Needs approval' | 'Needs input' | 'Failed' | 'Needs attention';
  /** Its oldest pending decision, else the newest event that needs you. */
  event: HubEvent;
}

export interface BackgroundReport {
  rows: BackgroundRow[];
  completedToday: number;
  running: number;
}

function wordFor({ state, purpose, code, level }: HubEvent): BackgroundRow['word'] {
  if (state === 'pending') return purpose === 'permission' || purpose === 'plan' ? 'Needs approval' : 'Needs input';
  if (code === 'session.blocked') return 'Needs input';
  return code === 'session.failed' || level === 'critical' ? 'Failed' : 'Needs attention';
}

/** A background session has a row only for a failure or a need. What went well is only counted. */
export function backgroundReport(
  needing: readonly HubEvent[],
  sessions: readonly HubSession[],
  nowMs: number,
): BackgroundReport {
  const known = new Map(sessions.map((session) => [session.id, session]));
  const rows = new Map<string, BackgroundRow>();
  for (const event of oldestFirst(needing)) {
    const session = event.session && (known.get(event.session.id) ?? event.session);
    if (!session?.background || rows.get(session.id)?.event.state === 'pending') continue;
    rows.set(session.id, { sessionId: session.id, word: wordFor(event), event });
  }
  const midnight = new Date(nowMs).setHours(0, 0, 0, 0);
  const background = sessions.filter((session) => session.background);
  return {
    rows: [...rows.values()],
    completedToday: background.filter(({ state, stateAt }) => state === 'finished' && Date.parse(stateAt) >= midnight)
      .length,
    running: background.filter(({ state }) => state === 'running').length,
  };
}

import type { HubSession, SessionState } from '../../src/contract/session.ts';

const silentMs = 30 * 60_000;

export const stateLooks = {
  running: { word: 'Running', tone: 'neutral' },
  blocked: { word: 'Blocked', tone: 'accent' },
  finished: { word: 'Finished', tone: 'info' },
  failed: { word: 'Failed', tone: 'danger' },
} as const satisfies Record<SessionState, object>;

export function sessionName({ title, agent, id }: Pick<HubSession, 'title' | 'agent' | 'id'>): string {
  return title ?? `${agent ?? 'Session'} ${id.slice(0, 8)}`;
}

/** Whether its state can no longer be taken as current. Silence is no surprise from one that has ended. */
export function isSilent({ state, worker, lastActivityAt }: HubSession, nowMs: number): boolean {
  if (worker && !worker.online) return true;
  return (state === 'running' || state === 'blocked') && nowMs - Date.parse(lastActivityAt) >= silentMs;
}

/** Whether it belongs in a short list: it wants attention, or was heard from within the last day. */
export function isCurrent(session: HubSession, nowMs: number): boolean {
  return Boolean(session.attention) || nowMs - Date.parse(session.lastActivityAt) < 86_400_000;
}

export interface ProjectGroup {
  /** Undefined for sessions that named none. */
  project?: string;
  sessions: HubSession[];
}

/** By name, and within a project newest first: an order that activity does not shuffle under the finger. */
export function byProject(sessions: readonly HubSession[]): ProjectGroup[] {
  const groups = new Map<string | undefined, HubSession[]>();
  for (const session of sessions.toSorted((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt))) {
    const group = groups.get(session.project);
    if (group) group.push(session);
    else groups.set(session.project, [session]);
  }
  const nameOf = ({ project }: ProjectGroup): string => project?.toLowerCase() ?? '\uffff';
  return [...groups]
    .map(([project, members]) => ({ project, sessions: members }))
    .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}

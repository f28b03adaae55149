import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { HubSession } from '../../src/contract/session.ts';
import { coarseNow } from '../data/clock.ts';
import { allSessions } from '../data/store.ts';
import { route, sessionHref } from '../ui/route.ts';
import { AttentionDot } from './session-row.tsx';
import { byProject, isCurrent, type ProjectGroup, sessionName } from './session-rules.ts';

const mostLinks = 30;

function isShown(session: HubSession): boolean {
  return route.value.page === 'session' && route.value.id === session.id;
}

export function linkedSessions(): ProjectGroup[] {
  const current = (session: HubSession, index: number): boolean =>
    isShown(session) || (index < mostLinks && !session.background && isCurrent(session, coarseNow.value));
  return byProject(allSessions.value.filter((session, index) => session.attention || current(session, index)));
}

export function SessionLink({ session }: { session: HubSession }): VNode {
  return (
    <a class="nav-link" href={sessionHref(session.id)} aria-current={isShown(session) ? 'page' : undefined}>
      <AttentionDot session={session} />
      <span class="truncate">{sessionName(session)}</span>
    </a>
  );
}

/** On a phone, the other sessions and their dots stay one tap away. */
export function SessionTabs(): VNode | null {
  const tabs = useRef<HTMLElement>(null);
  const sessions = linkedSessions().flatMap((group) => group.sessions);
  useLayoutEffect(() => {
    const open = tabs.current?.querySelector<HTMLElement>('[aria-current]');
    if (open) tabs.current?.scrollTo(open.offsetLeft - (innerWidth - open.offsetWidth) / 2, 0);
  }, [sessions.length]);

  if (sessions.length < 2) return null;
  return (
    <nav class="session-tabs" aria-label="Sessions" ref={tabs}>
      {sessions.map((session) => (
        <SessionLink key={session.id} session={session} />
      ))}
    </nav>
  );
}

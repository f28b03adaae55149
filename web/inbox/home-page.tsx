import { Eye, Search, Settings } from 'lucide-preact';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import type { PolicySettings } from '../../src/contract/policy.ts';
import { EventCard } from '../conversation/event-card.tsx';
import { EventRow } from '../conversation/event-row.tsx';
import { NotLoaded } from '../conversation/not-loaded.tsx';
import { SeenButton } from '../conversation/seen-button.tsx';
import { coarseNow } from '../data/clock.ts';
import { online } from '../data/connection.ts';
import { canBeSeen, hasLiveButtons, isBlocking, isMissed } from '../data/event-rules.ts';
import { activity, inboxReady, markSeen, needingYou } from '../data/inbox.ts';
import { allEvents, allSessions } from '../data/store.ts';
import { useRemote } from '../data/use-remote.ts';
import { openWholeTray } from '../deck/tray-state.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { lazy } from '../ui/lazy.tsx';
import { Page, Section } from '../ui/page.tsx';
import { desktop } from '../ui/viewport.ts';
import { visible } from '../ui/visibility.ts';
import { PauseNotice } from './pause-notice.tsx';
import { SessionRow } from './session-row.tsx';
import { byProject, isCurrent, type ProjectGroup } from './session-rules.ts';
import { WaitingList } from './waiting-list.tsx';

const Checklist = lazy<object>(
  async () => (await import('../pairing/checklist.tsx')).Checklist,
  () => null,
);

const rowsPerList = 5;

function UnseenList({ title, events }: { title: string; events: HubEvent[] }): VNode | null {
  const [most, setMost] = useState(rowsPerList);
  if (events.length === 0) return null;
  return (
    <Section title={title} count={events.length}>
      <ul class="list card">
        {events.slice(0, most).map((event) => (
          <li key={event.id}>
            <EventRow event={event}>
              <IconButton
                small
                needsHub
                label="Mark as seen"
                icon={Eye}
                onClick={() => markSeen('engaged', { ids: [event.id] })}
              />
            </EventRow>
          </li>
        ))}
      </ul>
      {events.length > most && (
        <Button small variant="quiet" onClick={() => setMost(most + 50)}>
          Show more ({events.length - most})
        </Button>
      )}
    </Section>
  );
}

function Project({ group: { project, sessions } }: { group: ProjectGroup }): VNode {
  const [all, setAll] = useState(false);
  const shown = sessions.filter((session, index) => all || index < 3 || isCurrent(session, coarseNow.value));
  const unseen =
    project !== undefined &&
    (sessions.some((session) => session.unseen > session.pendingDecisions) ||
      allEvents.value.some((event) => event.project === project && canBeSeen(event)));
  return (
    <Section
      title={project ?? 'No project'}
      actions={unseen && <SeenButton scope={{ project }} label="Mark all as seen" />}
    >
      <ul class="list card">
        {shown.map((session) => (
          <li key={session.id}>
            <SessionRow session={session} />
          </li>
        ))}
      </ul>
      {shown.length < sessions.length && (
        <Button small variant="quiet" onClick={() => setAll(true)}>
          Show older ({sessions.length - shown.length})
        </Button>
      )}
    </Section>
  );
}

function Latest(): VNode | null {
  const live = allEvents.value.filter(hasLiveButtons).slice(0, rowsPerList);
  const latest = activity.value.slice(0, 20).filter((event) => !hasLiveButtons(event) && !isMissed(event));
  if (live.length + latest.length === 0) return null;
  const seeAll = (
    <Button small variant="quiet" onClick={openWholeTray}>
      See all
    </Button>
  );
  return (
    <Section title="Latest" actions={seeAll}>
      {live.map((event) => (
        <EventCard key={event.id} event={event} />
      ))}
      {latest.length > 0 && (
        <ul class="list card">
          {latest.slice(0, rowsPerList).map((event) => (
            <li key={event.id}>
              <EventRow event={event} />
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function Lists(): VNode {
  const policy = useRemote<PolicySettings>('/api/settings/policy');
  // All is drawn at once, since a part that came late would move the rest from under a thumb.
  const whole = useRef(false);
  whole.current ||= Checklist.isReady() && Boolean(policy.value ?? policy.error ?? !(online.value && visible.value));
  if (!inboxReady.value || !whole.current) return <NotLoaded />;
  return (
    <>
      <WaitingList />
      <UnseenList title="Needs attention" events={needingYou.value.filter((event) => !isBlocking(event))} />
      <UnseenList title="Missed" events={allEvents.value.filter(isMissed)} />
      <PauseNotice policy={policy.value} />
      <Checklist />
      {byProject(allSessions.value).map((group) => (
        <Project key={group.project ?? ''} group={group} />
      ))}
      <Latest />
    </>
  );
}

export function HomePage(): VNode {
  const actions = !desktop.value && (
    <>
      <a class="button quiet icon" href="?search=" aria-label="Search">
        <Search size={19} />
      </a>
      <a class="button quiet icon" href="?settings=" aria-label="Settings">
        <Settings size={19} />
      </a>
    </>
  );
  return (
    <Page title="Inbox" actions={actions}>
      <Lists />
    </Page>
  );
}

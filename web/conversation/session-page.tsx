import { MessagesSquare } from 'lucide-preact';
import type { VNode } from 'preact';
import type { HubSession } from '../../src/contract/session.ts';
import { canBeSeen, oldestFirst } from '../data/event-rules.ts';
import { callSession } from '../data/inbox.ts';
import { allEvents, sessionById } from '../data/store.ts';
import { useEventList } from '../data/use-event-list.ts';
import { useLoad } from '../data/use-load.ts';
import { SessionTabs } from '../inbox/session-links.tsx';
import { LastNews, StateTag } from '../inbox/session-row.tsx';
import { sessionName, stateLooks } from '../inbox/session-rules.ts';
import { Button } from '../ui/button.tsx';
import { Switch } from '../ui/fields.tsx';
import { flashError } from '../ui/flash.tsx';
import { Empty } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { desktop } from '../ui/viewport.ts';
import { EventCard } from './event-card.tsx';
import { NotLoaded } from './not-loaded.tsx';
import { SeenButton } from './seen-button.tsx';
import { useAttention } from './use-attention.ts';
import { useTimelineScroll } from './use-timeline-scroll.ts';
import './session-page.css';

/** However long the page stays open, it draws no more cards than were asked for plus these. */
const mostLiveCards = 50;

function Facts({ session, unseen }: { session: HubSession; unseen: boolean }): VNode {
  const { id, project, agent, host, cost, background } = session;
  return (
    <div class="card session-facts">
      <div class="row wrap">
        <StateTag session={session} />
        <span class="grow">
          <LastNews session={session} />
        </span>
        {unseen && <SeenButton scope={{ session: id }} label="Mark all as seen" />}
      </div>
      <p>{[project, host, !(agent && cost?.startsWith(agent)) && agent].filter(Boolean).join(' · ')}</p>
      {cost && <p class="muted small">{cost}</p>}
      <Switch
        needsHub
        label="Background session"
        hint="Notifies only if it fails or needs you"
        checked={Boolean(background)}
        onChange={(checked) => callSession('PATCH', id, { background: checked }).catch(flashError)}
      />
    </div>
  );
}

function Ring({ session, unseen }: { session: HubSession; unseen: boolean }): VNode | null {
  if (!session.attention) return null;
  const { tone, word } = stateLooks[session.attention];
  return (
    <div class="ring-bar row" data-tone={tone}>
      <span class="ring" />
      <span class="dot" data-tone={tone} />
      <strong class="grow small">{session.pendingDecisions ? 'Waiting for your answer' : word}</strong>
      {unseen && <SeenButton scope={{ session: session.id }} />}
    </div>
  );
}

/** A session's timeline, oldest first like a conversation. */
export function SessionPage({ id }: { id: string }): VNode {
  const { error } = useLoad(id, () => callSession('GET', id));
  const { items, loadMore, error: listError } = useEventList({ session: id });
  const session = sessionById(id);
  const held = allEvents.value.filter((event) => event.session?.id === id);
  const oldestSeq = loadMore ? (items?.at(-1)?.seq ?? 0) : 0;
  const most = (items?.length ?? 0) + mostLiveCards;
  const events = held.filter((event, index) => event.needsYou || (event.seq >= oldestSeq && index < most));
  const engagements = useAttention({ session: id }, held);
  useTimelineScroll(Boolean(items), events[0]?.id);

  const unseen = held.some(canBeSeen);
  // There is one button for it: in the ring's bar when it takes the ring away, else among the facts.
  const inRing = Boolean(session?.attention && !session.pendingDecisions);
  const below = (
    <>
      {!desktop.value && <SessionTabs />}
      {session && <Ring session={session} unseen={unseen && inRing} />}
    </>
  );
  return (
    <Page title={session ? sessionName(session) : 'Session'} back="./" below={below}>
      {session || events.length ? (
        <div class="session-body stack" {...engagements}>
          {session && <Facts session={session} unseen={unseen && !inRing} />}
          {loadMore && (
            <Button variant="quiet" needsHub onClick={loadMore}>
              Load earlier
            </Button>
          )}
          <h2 class="visually-hidden">Timeline</h2>
          <div class="timeline stack">
            {oldestFirst(events).map((event) => (
              <EventCard key={event.id} event={event} inSession />
            ))}
          </div>
          {events.length === 0 &&
            (items ? (
              <Empty icon={MessagesSquare} title="Nothing from this session yet">
                What its agent sends and asks appears here.
              </Empty>
            ) : (
              <NotLoaded error={listError} />
            ))}
        </div>
      ) : (
        <NotLoaded error={error} missing="Session no longer available" />
      )}
    </Page>
  );
}

import { ArrowRight } from 'lucide-preact';
import type { VNode } from 'preact';
import { type HubEvent, isOpen } from '../../src/contract/event.ts';
import { coarseNow } from '../data/clock.ts';
import { online } from '../data/connection.ts';
import { awaitsSeeing, isSnoozed, linesOf } from '../data/event-rules.ts';
import { loadEvent, needingYou } from '../data/inbox.ts';
import { eventById } from '../data/store.ts';
import { useLoad } from '../data/use-load.ts';
import { ActionBar, Page } from '../ui/page.tsx';
import { eventHref } from '../ui/route.ts';
import { AnswerControls } from './answer-controls.tsx';
import { Byline } from './byline.tsx';
import { Detail, Extras, FormView, Shared } from './event-content.tsx';
import { holdChoices } from './hold-choices.ts';
import { LaterButton, Snoozed } from './later.tsx';
import { NotLoaded } from './not-loaded.tsx';
import { AgentWaiting, Outcome } from './outcome.tsx';
import { Receipt } from './receipt.tsx';
import { SeenButton } from './seen-button.tsx';
import { useAttention } from './use-attention.ts';
import { Wording } from './wording.tsx';

function titleOf(id: string, event: HubEvent | undefined): string {
  if (event?.purpose === 'permission') return 'Permission';
  if (event?.purpose === 'plan') return 'Plan';
  if (id.startsWith('ask_')) return 'Question';
  return id.startsWith('frm_') ? 'Form' : 'Notification';
}

function NextDecision(): VNode {
  const pending = needingYou.value.filter((event) => event.state === 'pending' && !isSnoozed(event, coarseNow.value));
  const next = pending.at(-1);
  if (!next) {
    return (
      <a class="button" href="./" onClick={holdChoices}>
        Back to the inbox
      </a>
    );
  }
  return (
    <a class="button primary next-decision" href={eventHref(next)} onClick={holdChoices}>
      <span class="truncate grow">Next: {linesOf(next).headline}</span>
      {pending.length > 1 && <span class="small">+{pending.length - 1}</span>}
      <ArrowRight size={18} />
    </a>
  );
}

function EventView({ event, whole, error }: { event: HubEvent; whole: boolean; error: unknown }): VNode {
  const { id, kind, shared, detail, fields } = event;
  const open = isOpen(event);
  const engagements = useAttention({ ids: [id] }, [event]);
  return (
    <>
      <article class="event-view stack" data-event={id} {...engagements}>
        <Byline event={event} />
        {shared && <Shared text={shared} />}
        <Wording event={event} as="h2" />
        {detail && <Detail detail={detail} />}
        <Extras event={event} />
        <div class="event-status">
          <div class="row wrap">
            <AgentWaiting event={event} />
            <Snoozed event={event} />
          </div>
          <Receipt event={event} />
        </div>
      </article>
      {fields && <FormView event={event} />}
      {((kind === 'form' && !fields) || (open && Boolean(error) && online.value)) && <NotLoaded error={error} />}
      {(kind !== 'form' || !open) && (
        <ActionBar>
          {open && <AnswerControls event={event} disabled={!whole} />}
          <Outcome event={event} />
          {awaitsSeeing(event) && <SeenButton scope={{ ids: [id] }} />}
          {!open && <NextDecision />}
        </ActionBar>
      )}
    </>
  );
}

const started = new Map<string, Promise<void>>();

function load(id: string): Promise<void> {
  const loading = started.get(id) ?? loadEvent(id);
  started.delete(id);
  // A form's code is fetched beside its data, and not after it.
  if (id.startsWith('frm_')) FormView.preload();
  return loading;
}

/** Starts the page's requests before anything is drawn, and resolves when they have ended. */
export function preloadEventPage(id: string): Promise<unknown> {
  const loading = load(id);
  loading.catch(() => started.delete(id));
  started.set(id, loading);
  return Promise.allSettled([loading, id.startsWith('frm_') && FormView.preload()]);
}

/** The page that a push opens: one ask, form or send, with its buttons under the thumb. */
export function EventPage({ id }: { id: string }): VNode {
  const { done, error } = useLoad(id, () => load(id));
  const event = eventById(id);

  return (
    <Page title={titleOf(id, event)} back="./" actions={event && <LaterButton event={event} />}>
      {event ? (
        <EventView event={event} whole={done} error={error} />
      ) : (
        <NotLoaded error={error} missing="This is no longer here" />
      )}
    </Page>
  );
}

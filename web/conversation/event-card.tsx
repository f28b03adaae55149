import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type HubEvent, isOpen } from '../../src/contract/event.ts';
import { online } from '../data/connection.ts';
import { awaitsSeeing } from '../data/event-rules.ts';
import { loadEvent } from '../data/inbox.ts';
import { useLoad } from '../data/use-load.ts';
import { eventHref } from '../ui/route.ts';
import { AnswerControls } from './answer-controls.tsx';
import { Byline } from './byline.tsx';
import { fitsCard } from './detail-text.ts';
import { Detail, Extras, FormView, Shared } from './event-content.tsx';
import { holdChoices } from './hold-choices.ts';
import { LaterButton, Snoozed } from './later.tsx';
import { AgentWaiting, Outcome } from './outcome.tsx';
import { Receipt } from './receipt.tsx';
import { SeenButton } from './seen-button.tsx';
import { Wording } from './wording.tsx';

interface EventCardProps {
  event: HubEvent;
  /** In a timeline: nothing is shortened, a form is filled in place, and the receipt shows. */
  inSession?: boolean;
  onAnswer?: () => void;
  children?: ComponentChildren;
}

function openLabel(event: HubEvent): string {
  if (event.kind === 'form') return event.answer ? 'See the answers' : 'Open the form';
  return isOpen(event) ? 'Read it all to answer' : 'See the details';
}

/** An event among others, answerable where it stands. */
export function EventCard({ event, inSession, onAnswer, children }: EventCardProps): VNode {
  const { id, kind, detail, fields, shared } = event;
  const open = isOpen(event);
  const inlineForm = inSession && kind === 'form' && (open || fields);
  const whole = useLoad(open && ((kind === 'ask' && !detail) || inlineForm) ? id : null, () => loadEvent(id)).done;
  // Lists leave out what is being approved, and no button works until it is on the card.
  const unread = (event.purpose === 'permission' || event.purpose === 'plan') && !whole && !detail;
  const tooLong = !inSession && (!fitsCard(event.message) || Boolean(detail && !fitsCard(detail.text)));
  const needsPage = tooLong || (kind === 'form' && !inlineForm) || (!open && unread);
  const lateDetail = useRef(!detail).current && detail;
  useLayoutEffect(() => {
    if (lateDetail) holdChoices();
  }, [lateDetail]);

  return (
    <article class="card event-card" data-event={id} data-open={open || undefined} tabIndex={-1}>
      <Byline event={event} inSession={inSession} />
      {shared && (inSession || (open && fitsCard(shared))) && <Shared text={shared} />}
      <div class={tooLong ? 'clipped' : undefined}>
        <Wording event={event} as="h3" withoutMessage={kind === 'form' && tooLong} />
      </div>
      {detail && !tooLong && <Detail detail={detail} />}
      <Extras event={event} />
      {inlineForm && fields && <FormView event={event} />}
      {inlineForm && !fields && !online.value && <p class="muted">The form loads when the hub is back.</p>}
      {needsPage && (
        <a class={open ? 'button primary' : 'button small event-card-link'} href={eventHref(event)}>
          {openLabel(event)}
        </a>
      )}
      {open && kind !== 'form' && !tooLong && <AnswerControls event={event} disabled={unread} onAnswer={onAnswer} />}
      <Outcome event={event} />
      {(open || inSession || awaitsSeeing(event)) && (
        <div class="event-card-foot row">
          <div class="grow">
            <div class="row wrap">
              <AgentWaiting event={event} />
              <Snoozed event={event} />
            </div>
            {inSession && <Receipt event={event} />}
          </div>
          {!inSession && awaitsSeeing(event) && <SeenButton scope={{ ids: [id] }} />}
          <LaterButton event={event} />
        </div>
      )}
      {children}
    </article>
  );
}

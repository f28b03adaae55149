import type { ComponentChildren, VNode } from 'preact';
import { askerOf, type HubEvent } from '../../src/contract/event.ts';
import { isUnread, linesOf } from '../data/event-rules.ts';
import { eventHref } from '../ui/route.ts';
import { Ago } from '../ui/time.tsx';
import { engageWith } from './engage.ts';
import { EventIcon } from './event-look.tsx';
import { outcomeWords } from './receipt-words.ts';

interface EventRowProps {
  event: HubEvent;
  /** Under a heading that already names the sender. */
  grouped?: boolean;
  /** Controls beside the link. */
  children?: ComponentChildren;
}

/** An event in a list: two lines that open it. */
export function EventRow({ event, grouped, children }: EventRowProps): VNode {
  const { headline, rest } = linesOf(event);
  // A phone has one line for both, so a message gets most of it.
  const sender = rest && event.kind !== 'ask' ? (event.project ?? event.host) : askerOf(event);
  const second = [outcomeWords(event), !grouped && sender, rest].filter(Boolean).join(' · ');
  const unseen = event.needsYou || isUnread(event);
  return (
    <div class="event-row" data-event={event.id} data-unseen={unseen || undefined}>
      <a class="list-row" href={eventHref(event)} draggable={false} onClick={() => engageWith(event)}>
        <EventIcon event={event} />
        <span class="grow">
          <span class="row">
            <span class="event-row-headline truncate grow">{headline}</span>
            {isUnread(event) && <span class="dot" data-tone="info" role="img" aria-label="Unread" />}
            <span class="event-row-time muted small">
              <Ago at={event.createdAt} />
            </span>
          </span>
          {second && <span class="event-row-second muted small truncate">{second}</span>}
        </span>
      </a>
      {children}
    </div>
  );
}

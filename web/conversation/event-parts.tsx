import { AlarmClock, Ellipsis, Eye } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import type { InboxScope } from '../../src/contract/inbox.ts';
import { coarseNow } from '../data/clock.ts';
import { isMissed, titleSaysNothing } from '../data/event-rules.ts';
import { markSeen } from '../data/inbox.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { lazy } from '../ui/lazy.tsx';
import { sessionHref } from '../ui/route.ts';
import { Ago, Clock, Countdown } from '../ui/time.tsx';
import { Markdown, PlainText } from './event-content.tsx';
import { EventIcon } from './event-look.tsx';

export const FormView = lazy<{ event: HubEvent }>(async () => (await import('../form/form-view.tsx')).FormView);

const LaterSheet = lazy<{ event: HubEvent; onClose: () => void }>(
  async () => (await import('./later-sheet.tsx')).LaterSheet,
  () => null,
);

/** Who sent it, and how long ago or how long is left. On a session's own page the sender goes without saying. */
export function Byline({ event, inSession }: { event: HubEvent; inSession?: boolean }): VNode {
  const { session, project, host, state, expiresAt } = event;
  const agent = session?.agent ?? (titleSaysNothing(event) ? event.title : undefined);
  const [who, ...where] = (session?.title ? [session.title, project, host] : [project, host, agent]).filter(Boolean);
  const asker = (
    <>
      <strong>{who ?? (session && 'Its session')}</strong>
      {where.join(' · ')}
    </>
  );
  const sender = session ? (
    <a class="grow" href={sessionHref(session.id)}>
      {asker}
    </a>
  ) : (
    <span class="grow">{asker}</span>
  );
  return (
    <div class="byline small muted">
      <EventIcon event={event} />
      {inSession ? (
        <span class="grow">
          <Clock at={event.createdAt} />
        </span>
      ) : (
        sender
      )}
      {state === 'pending' && expiresAt ? <Countdown until={expiresAt} /> : !inSession && <Ago at={event.createdAt} />}
    </div>
  );
}

const longestHeadingChars = 200;

/** The title and the message. A short question is itself the heading; a form shows its own description. */
export function Wording({
  event,
  as: Heading,
  withoutMessage,
}: {
  event: HubEvent;
  as: 'h2' | 'h3';
  withoutMessage?: boolean;
}): VNode {
  const { kind, title, message, markdown } = event;
  const untitled = titleSaysNothing(event);
  const short = message !== '' && message.length <= longestHeadingChars && !markdown;
  const messageLeads = short && (kind === 'ask' || (kind === 'send' && untitled));
  const Message = markdown || kind === 'form' ? Markdown : PlainText;
  return (
    <div class="wording">
      {messageLeads && !untitled && <p class="muted small">{title}</p>}
      <Heading dir="auto">{messageLeads ? message : title}</Heading>
      {!messageLeads && !withoutMessage && message && <Message text={message} />}
    </div>
  );
}

export function Snoozed({ event }: { event: HubEvent }): VNode | null {
  const until = event.snoozedUntil;
  if (event.state !== 'pending' || !until || Date.parse(until) < coarseNow.value) return null;
  return (
    <span class="tag">
      <AlarmClock size={13} />
      <span>
        Snoozed until <Clock at={until} />
      </span>
    </span>
  );
}

export function LaterButton({ event }: { event: HubEvent }): VNode | null {
  const [open, setOpen] = useState(false);
  if (event.state !== 'pending') return null;
  return (
    <>
      <IconButton small label="Snooze, extend or decline" icon={Ellipsis} onClick={() => setOpen(true)} />
      {open && <LaterSheet event={event} onClose={() => setOpen(false)} />}
    </>
  );
}

export function SeenButton({ scope, label = 'Mark as seen' }: { scope: InboxScope; label?: string }): VNode {
  return (
    <Button small needsHub variant="quiet" icon={Eye} onClick={() => markSeen('engaged', scope)}>
      {label}
    </Button>
  );
}

/** Whether it stays in front of the person until they engage with it. */
export function awaitsSeeing(event: HubEvent): boolean {
  return isMissed(event) || (event.needsYou && event.state !== 'pending');
}

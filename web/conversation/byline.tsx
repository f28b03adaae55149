import type { VNode } from 'preact';
import type { HubEvent } from '../../src/contract/event.ts';
import { titleSaysNothing } from '../data/event-rules.ts';
import { sessionHref } from '../ui/route.ts';
import { Ago, Clock, Countdown } from '../ui/time.tsx';
import { EventIcon } from './event-look.tsx';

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

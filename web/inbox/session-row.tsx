import type { VNode } from 'preact';
import type { HubSession } from '../../src/contract/session.ts';
import { coarseNow } from '../data/clock.ts';
import { sessionHref } from '../ui/route.ts';
import { Ago, Clock } from '../ui/time.tsx';
import { isSilent, sessionName, stateLooks } from './session-rules.ts';

export function AttentionDot({ session }: { session: HubSession }): VNode {
  if (!session.attention) return <span class="dot dot-none" />;
  const { tone, word } = stateLooks[session.attention];
  return <span class="dot" data-tone={tone} role="img" aria-label={`${word}, needs attention`} />;
}

export function StateTag({ session }: { session: HubSession }): VNode {
  const { tone, word } = stateLooks[session.state];
  return (
    <span class="tag" data-tone={tone}>
      {word}
    </span>
  );
}

export function LastNews({ session }: { session: HubSession }): VNode {
  const at = session.lastActivityAt;
  return (
    <span class="last-news muted small">
      {isSilent(session, coarseNow.value) ? (
        <>
          no news since <Clock at={at} />
        </>
      ) : (
        <Ago at={at} />
      )}
    </span>
  );
}

export function SessionRow({ session }: { session: HubSession }): VNode {
  const { id, title, agent, host, cost, background, worker } = session;
  // The cost line starts with an agent's name, which need not be the one that the session gave.
  const spent = cost?.split(' · ').find((part) => part !== agent && /\d/.test(part));
  const facts = [
    // Without a title, it is named after its agent.
    title && agent,
    worker && !worker.online ? `${host ?? worker.name} (offline)` : host,
    spent,
    background && 'background',
  ];
  return (
    <a class="list-row session-row" href={sessionHref(id)}>
      <AttentionDot session={session} />
      <span class="grow">
        <span class="row">
          <span class="session-row-name truncate grow">{sessionName(session)}</span>
          <StateTag session={session} />
        </span>
        <span class="session-row-facts row wrap">
          <span class="muted small truncate">{facts.filter(Boolean).join(' · ')}</span>
          <LastNews session={session} />
        </span>
      </span>
    </a>
  );
}

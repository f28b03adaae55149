import { Ban, CheckCheck, CircleCheck, TimerOff } from 'lucide-preact';
import type { VNode } from 'preact';
import { type HubEvent, isOpen } from '../../src/contract/event.ts';
import { now } from '../data/clock.ts';
import { online } from '../data/connection.ts';
import { sessionById } from '../data/store.ts';
import { Notice } from '../ui/notice.tsx';
import { Clock } from '../ui/time.tsx';
import { draftOf } from './draft.ts';
import { PlainText } from './event-content.tsx';

/** An agent starts to wait a moment after it has asked, so a new event is given the benefit of the doubt. */
const startsWaitingMs = 4000;

/** Whether anybody would hear an answer given now. */
export function AgentWaiting({ event }: { event: HubEvent }): VNode | null {
  const { waiting } = event.receipt;
  if (event.needsYou && event.code === 'session.blocked')
    return <span class="small muted">Answer it in its terminal</span>;
  if (!isOpen(event) || waiting === undefined || !online.value) return null;
  if (!waiting && now.value - Date.parse(event.createdAt) < startsWaitingMs) return null;
  const gone =
    event.kind === 'send'
      ? 'These buttons are off: what was waiting for them has stopped'
      : 'No agent is waiting now. Your answer will be kept';
  return (
    <span class="row small muted">
      <span class="dot" data-tone={waiting ? 'success' : 'neutral'} data-hollow={!waiting || undefined} />
      {waiting ? 'The agent is waiting' : gone}
    </span>
  );
}

function collectionWords(event: HubEvent): string {
  if (event.receipt.collectedAt) return 'The agent has your answer';
  const worker = sessionById(event.session?.id)?.worker;
  if (worker && !worker.online) return `Not delivered yet: ${worker.name} is offline, and gets it when it is back`;
  return 'Saved. The agent has not collected it yet';
}

function Closing({ event }: { event: HubEvent }): VNode {
  const { answer, cancelled, receipt, closedAt } = event;
  const where = receipt.answeredBy ? ` on ${receipt.answeredBy}` : '';
  if (answer) {
    const refused = answer.choice !== undefined && answer.choice === event.reasonFor;
    return (
      <Notice tone={refused ? 'neutral' : 'success'} icon={receipt.collectedAt ? CheckCheck : CircleCheck}>
        <strong>{answer.label ?? (answer.values ? 'Submitted' : 'Answered')}</strong>
        {answer.text && <PlainText text={answer.text} />}
        <p class="muted small">{collectionWords(event)}</p>
      </Notice>
    );
  }
  if (event.state === 'cancelled') {
    return (
      <Notice icon={Ban}>
        <strong>{cancelled?.by === 'person' ? `Declined${where}` : 'Withdrawn by the agent'}</strong>
        {cancelled?.reason && <PlainText text={cancelled.reason} />}
      </Notice>
    );
  }
  return (
    <Notice icon={TimerOff}>
      <strong>{event.kind === 'send' ? 'Its buttons are no longer live' : 'Expired without an answer'}</strong>
      <p class="muted small">{closedAt && <Clock at={closedAt} />}</p>
    </Notice>
  );
}

/** What was decided, whether the agent has it, and any text that was typed too late. */
export function Outcome({ event }: { event: HubEvent }): VNode | null {
  if (isOpen(event) || (event.kind === 'send' && !event.options?.length)) return null;
  const draft = draftOf(event.id);
  return (
    <>
      <Closing event={event} />
      {draft.trim() && draft.trim() !== event.answer?.text && (
        <div class="field">
          <span class="muted small">You typed this, and it was not sent:</span>
          <pre class="code">{draft}</pre>
        </div>
      )}
    </>
  );
}

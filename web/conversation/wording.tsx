import type { VNode } from 'preact';
import type { HubEvent } from '../../src/contract/event.ts';
import { titleSaysNothing } from '../data/event-rules.ts';
import { Markdown, PlainText } from './event-content.tsx';

const longestHeadingChars = 200;

/** The title and the message. A short question is itself the heading. */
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

import { type HubEvent, isOpen } from '../../src/contract/event.ts';
import { defaults } from '../../src/contract/limits.ts';

/** A decision that expired unanswered, and that nobody has seen since. */
export function isMissed(event: HubEvent): boolean {
  return event.state === 'expired' && !event.seenAt;
}

/** An agent is stopped until the person acts: on a decision here, or at its terminal. */
export function isBlocking(event: HubEvent): boolean {
  return event.state === 'pending' || (event.needsYou && event.code === 'session.blocked');
}

export function isUnread(event: HubEvent): boolean {
  return !event.seenAt && !event.needsYou;
}

/** A send whose buttons something is still waiting on. */
export function hasLiveButtons(event: HubEvent): boolean {
  return event.kind === 'send' && isOpen(event) && event.receipt.waiting !== false;
}

/** Whether a bulk clear may take it. The hub guards the same rule. */
export function isClearable(event: HubEvent): boolean {
  return !event.needsYou && !isMissed(event) && !hasLiveButtons(event);
}

/** Whether engaging with it would change anything. */
export function canBeSeen(event: HubEvent): boolean {
  return !event.seenAt && event.state !== 'pending';
}

/** Whether it stays in front of the person until they engage with it. */
export function awaitsSeeing(event: HubEvent): boolean {
  return isMissed(event) || (event.needsYou && event.state !== 'pending');
}

/** Whether a look is enough to mark it seen. */
export function clearsAtGlance(event: HubEvent): boolean {
  return isUnread(event) && !isMissed(event);
}

export function oldestFirst(events: readonly HubEvent[]): HubEvent[] {
  return events.toSorted((a, b) => a.seq - b.seq);
}

export function isSnoozed({ snoozedUntil }: HubEvent, nowMs: number): boolean {
  return Date.parse(snoozedUntil ?? '') > nowMs;
}

/** The order to answer in: the longest wait first, and what was put off last. */
export function inTurn(events: readonly HubEvent[], nowMs: number): HubEvent[] {
  return oldestFirst(events).sort((a, b) => Number(isSnoozed(a, nowMs)) - Number(isSnoozed(b, nowMs)));
}

/** Without a title of its own, an event carries its agent's name, or the hub's. */
export function titleSaysNothing({ title, session }: HubEvent): boolean {
  return title === session?.agent || title === defaults.title || title === 'notify';
}

/** Code, bold and a heading's hashes. A list does without the Markdown reader, which is most of a page's weight. */
const inlineMarks = /`([^`\n]+)`|\*\*(?=[^\s/])([^*\n]+)\*\*|^#{1,6} /gm;

/** The one line that stands for an event, and the line under it. */
export function linesOf(event: HubEvent): { headline: string; rest: string } {
  const start = event.message.slice(0, 300);
  const words = event.markdown || event.kind === 'form' ? start.replace(inlineMarks, '$1$2') : start;
  const text = words.replace(/\s+/g, ' ').trim();
  const named = titleSaysNothing(event);
  if (text && (event.kind === 'ask' || named)) return { headline: text, rest: named ? '' : event.title };
  return { headline: event.title, rest: text };
}

// What each notification says and offers. Pure, so that it is tested without a browser.
import type { ApiError } from '../../src/contract/errors.ts';
import { type HubEvent, isOpen } from '../../src/contract/event.ts';
import type { PushData, PushPayload } from '../../src/contract/push.ts';

/** An answer that one press sends. */
export interface Tap {
  label: string;
  token: string;
  text?: string;
}

/** Stored with a notification, since the worker that showed it is long gone when it is tapped. */
export interface Kept extends PushData {
  /** By the name of their action. */
  taps?: Record<string, Tap>;
  /** It reports a tap that did not count. */
  report?: boolean;
}

export interface Plan {
  title: string;
  body: string;
  tag: string;
  data?: Kept;
  image?: string;
  silent?: boolean;
  actions?: { action: string; title: string; type?: 'text' }[];
  requireInteraction?: boolean;
}

export type Pushed = Omit<PushPayload['notification'], 'mutable'>;

export const unreadablePush: Plan = {
  title: 'notify',
  body: 'Something is new. Open the app to see it.',
  tag: 'unreadable',
};

/** `maxActions` is how many buttons this browser shows. It would drop any more without a word. */
export function planPush({ title, body, navigate, tag, image, silent, data }: Pushed, maxActions: number): Plan {
  const { options = [], textToken, choicesAt } = data;
  const tappable = options.flatMap(({ label, token }, at) =>
    token ? [[`choice-${at}`, { label, token }] as const] : [],
  );
  const allFit = tappable.length === options.length && options.length <= maxActions;
  const buttons = allFit ? tappable : tappable.slice(0, Math.max(0, maxActions - 1));
  const taps: Record<string, Tap> = Object.fromEntries(buttons);
  const actions: Plan['actions'] = buttons.map(([action, { label }]) => ({ action, title: label }));
  if (!allFit) actions.push({ action: 'open', title: 'Choose…' });
  else if (textToken) {
    taps.reply = { label: 'Reply', token: textToken };
    actions.push({ action: 'reply', title: 'Reply…', type: 'text' });
  }
  return {
    title,
    body: allFit ? body.slice(0, choicesAt).trimEnd() : body,
    tag,
    image,
    silent,
    actions: actions.slice(0, maxActions),
    requireInteraction: data.kind !== 'send' || data.level === 'critical',
    data: { id: data.id, kind: data.kind, level: data.level, url: data.url ?? navigate, taps },
  };
}

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.?$/, '.')}`;
}

/** Says that a tap did not count, and why. `about` is the text that was tapped under. */
export function planFailedTap(kept: Kept, about: string, tap: Tap, { code, message }: ApiError): Plan {
  const question = kept.report ? about.slice(about.indexOf('\n') + 1) : about;
  const late = code === 'closed';
  const passing = ['unavailable', 'internal', 'rate_limited', 'storage_full'].includes(code);
  const why = code === 'unauthorized' ? 'This device is no longer paired.' : sentence(message.replace(/\s+/g, ' '));
  return {
    title: `${late ? 'Too late' : 'Not sent'}: “${tap.text ?? tap.label}”`,
    body: `${why}\n${question}`,
    tag: `${kept.id} ${code}`,
    actions: passing ? [{ action: 'again', title: 'Try again' }] : [],
    requireInteraction: !late,
    data: { ...kept, report: true, taps: { again: tap } },
  };
}

/** Whether a notification of this event has nothing more to say. A snoozed decision is pushed afresh. */
export function isDealtWith(event: HubEvent, nowMs: number): boolean {
  if (event.clearedAt) return true;
  if (isOpen(event)) return Date.parse(event.snoozedUntil ?? '') > nowMs;
  return event.kind !== 'send' || Boolean(event.seenAt || event.answer);
}

// What a push says, for any channel, and how it is shortened to fit one.
import { hash } from 'node:crypto';
import { generalSettings } from '../actions/change-settings.ts';
import { askerOf, type HubEvent, isOpen } from '../contract/event.ts';
import { eventTypes } from '../contract/event-types.ts';
import { languageFor } from '../contract/notices.ts';
import type { Language } from '../contract/settings.ts';
import type { Core } from '../hub.ts';
import { presentEvent } from '../live/present.ts';
import type { Parcel } from './channels/channel.ts';

const phrases = {
  en: { more: (count: number) => `and ${count} more`, reply: 'Reply', open: 'Open', works: 'It works' },
  'pt-BR': { more: (count: number) => `e mais ${count}`, reply: 'Responder', open: 'Abrir', works: 'Funciona' },
  es: { more: (count: number) => `y ${count} más`, reply: 'Responder', open: 'Abrir', works: 'Funciona' },
} satisfies Record<Language, object>;

/** An event as it leaves the hub: never with `shared`, and with `detail` only in its words. */
export interface Outgoing {
  event: HubEvent;
  /** The event's own page in the app. */
  pageUrl: string;
  /** The same for a push that should replace an earlier one. It has at most 64 bytes. */
  tag: string;
  phrases: (typeof phrases)[Language];
  words: Words;
}

export interface Words {
  title: string;
  asker: string;
  message: string;
  /** How many more sends a summary stands for. */
  more: string;
  detail: string;
  cost: string;
  /** Empty unless the event takes an answer. */
  labels: string[];
  url: string;
  image: string;
}

/** Control characters, and those that reorder the text around them. */
const unprintable = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

const printable = (text = ''): string => text.replaceAll('\r\n', '\n').replace(unprintable, '\ufffd');
const oneLine = (text = ''): string => printable(text.replace(/\s+/g, ' ').trim());

function baseUrlOf({ config }: Core, pairedFrom: string | null): string {
  return config.publicUrl ?? pairedFrom ?? `http://127.0.0.1:${config.port}`;
}

function tagOf({ id, key, owner, sessionId }: Parcel['event']): string {
  if (key === null && id.length <= 64) return id;
  return hash('sha256', JSON.stringify(key === null ? id : [owner, sessionId, key]), 'hex').slice(0, 32);
}

export function outgoingOf(core: Core, { event: stored, row, destination }: Parcel, now: number): Outgoing {
  const baseUrl = baseUrlOf(core, destination.baseUrl);
  const { shared: _shared, detail, fields: _fields, ...event } = presentEvent(core, stored, { baseUrl, now });
  const said = phrases[languageFor(core.store.settings.get(generalSettings).language)];
  const emoji = event.kind === 'form' ? '📋' : event.type && eventTypes[event.type].emoji;
  return {
    event,
    pageUrl: event.kind === 'send' ? `${baseUrl}/?event=${event.id}` : event.url,
    tag: tagOf(stored),
    phrases: said,
    words: {
      title: oneLine(emoji ? `${emoji} ${event.title}` : event.title),
      asker: oneLine(askerOf(event)),
      message: printable(event.message).trim(),
      more: row.folded ? `… ${said.more(row.folded)}` : '',
      detail: destination.channel === 'webpush' ? printable(detail?.text) : '',
      cost: oneLine(event.cost),
      labels: isOpen(event) ? (event.options ?? []).map((label) => oneLine(label)) : [],
      // In their normal form, since a phone may take `HTTPS://…` for a relative address.
      url: new URL(row.folded ? `${baseUrl}/` : event.url).href,
      image: event.image ? new URL(event.image).href : '',
    },
  };
}

/** Who is asking comes first, where no phone's own shortening takes it. */
export function bodyOf({ asker, message, more, detail, cost }: Words): string {
  return [asker, message, more, detail, cost].filter(Boolean).join('\n');
}

export function choicesLine(labels: string[]): string {
  return labels.join(' / ');
}

/** Nobody should allow a command or approve a plan that they were not shown. */
export function mayHaveButton({ purpose, reasonFor }: HubEvent, choice: number, commandShown: boolean): boolean {
  return (purpose !== 'permission' && purpose !== 'plan') || choice === reasonFor || commandShown;
}

/** For Slack and Android, which read these three as markup. */
export function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return length === 0 ? '' : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

type Cut = [part: 'title' | 'asker' | 'message' | 'detail' | 'cost' | 'labels' | 'url' | 'image', leastLength: number];

/** What gives way first. Who is asking is touched only if it would not fit even alone. */
const cuts: Cut[] = [
  ['detail', 240],
  ['message', 240],
  ['image', 0],
  ['url', 0],
  ['cost', 0],
  ['detail', 0],
  ['title', 60],
  ['labels', 24],
  ['message', 40],
  ['labels', 12],
  ['title', 20],
  ['asker', 40],
];

function cut(words: Words, part: Cut[0], length: number, pageUrl: string): Words {
  if (part === 'labels') return { ...words, labels: words.labels.map((label) => shorten(label, length)) };
  if (part !== 'url' && part !== 'image') return { ...words, [part]: shorten(words[part], length) };
  return words[part].length <= length ? words : { ...words, [part]: part === 'url' ? pageUrl : '' };
}

/** The JSON of what `render` makes of the words, shortened no more than it takes to fit. */
export function renderWithin(maxBytes: number, outgoing: Outgoing, render: (words: Words) => object): string {
  const { pageUrl } = outgoing;
  const attempt = (words: Words): string | undefined => {
    const json = JSON.stringify(render(words));
    return Buffer.byteLength(json) <= maxBytes ? json : undefined;
  };
  let words = cut(cut(outgoing.words, 'message', maxBytes, pageUrl), 'detail', maxBytes, pageUrl);
  const whole = attempt(words);
  if (whole) return whole;
  for (const [part, leastLength] of cuts) {
    let best = attempt(cut(words, part, leastLength, pageUrl));
    for (let [fits, tooLong] = [leastLength, maxBytes]; best && tooLong - fits > 1; ) {
      const length = (fits + tooLong) >> 1;
      const longer = attempt(cut(words, part, length, pageUrl));
      if (longer) [best, fits] = [longer, length];
      else tooLong = length;
    }
    if (best) return best;
    words = cut(words, part, leastLength, pageUrl);
  }
  return JSON.stringify(render(words));
}

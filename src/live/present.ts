// Stored rows as the API shows them.
import { generalSettings } from '../actions/change-settings.ts';
import { hasWaiter, takesAnswer } from '../actions/find-event.ts';
import type { HubEvent, Receipt } from '../contract/event.ts';
import { tapUrl } from '../contract/event-defaults.ts';
import type { FormValues } from '../contract/form.ts';
import { fieldsWithAssets, withAssets } from '../contract/form-assets.ts';
import { isId } from '../contract/ids.ts';
import { languageFor, wordNotice } from '../contract/notices.ts';
import type { HubSession, SessionRef } from '../contract/session.ts';
import { fileUrl } from '../http/file-url.ts';
import type { Core, Hub } from '../hub.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import type { StoredSession } from '../store/queries/sessions.ts';

/** The hub without the parts that face clients. */
export type Presenting = Core & Pick<Hub, 'delivery'>;

export interface Viewpoint {
  /** Where links to pages lead, without a closing slash. */
  baseUrl: string;
  /** Where this reader fetches files, if not at `baseUrl`. */
  filesUrl?: string;
  now: number;
}

export function iso(ms: number): string;
export function iso(ms: number | null): string | undefined;
export function iso(ms: number | null): string | undefined {
  return ms === null ? undefined : new Date(ms).toISOString();
}

/** A notice that is stored as a code is worded now, so that it follows the owner's language. */
export function messageOf(
  { store }: Core,
  { message, code, content }: Pick<StoredEvent, 'message' | 'code' | 'content'>,
): string {
  if (message || !code || !content.params) return message;
  return wordNotice(code, content.params, languageFor(store.settings.get(generalSettings).language));
}

function refOf(id: string, facts: NonNullable<StoredEvent['sessionFacts']>): SessionRef {
  return {
    id,
    agent: facts.agent ?? undefined,
    project: facts.project ?? undefined,
    title: facts.title ?? undefined,
    host: facts.host ?? undefined,
    cost: facts.cost ?? undefined,
    background: facts.background ?? undefined,
  };
}

function sessionOf({ content: { session }, sessionFacts }: StoredEvent): SessionRef | undefined {
  return session && sessionFacts ? refOf(session.id, sessionFacts) : session;
}

function receiptOf({ waits }: Core, event: StoredEvent, storedAt: string, now: number): Receipt {
  return {
    storedAt,
    deliveries: event.receipts.map(({ channel, name, status, reason, statusAt, dueAt }) => ({
      channel,
      device: name,
      status,
      reason: reason ?? undefined,
      at: iso(statusAt),
      dueAt: iso(dueAt),
    })),
    answeredAt: event.answer ? iso(event.closedAt) : undefined,
    answeredBy: event.closedBy ?? undefined,
    collectedAt: iso(event.collectedAt),
    waiting: takesAnswer(event) ? waits.has(event.id) || hasWaiter(event, now) : undefined,
  };
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

function withFileUrls(values: FormValues, urlOf: (id: string) => string): FormValues {
  return mapValues(values, (value) =>
    Array.isArray(value)
      ? value.map((item) => (typeof item === 'string' ? item : { ...item, url: urlOf(item.id) }))
      : value,
  ) as FormValues;
}

export function presentEvent(core: Core, event: StoredEvent, viewpoint: Viewpoint): HubEvent {
  const { baseUrl, filesUrl = baseUrl, now } = viewpoint;
  const { content } = event;
  const { url, image, attachment, assets, host } = content;
  const urlOf = (file: string): string => (isId(file, 'file') ? fileUrl(core.signingKey, filesUrl, file, now) : file);
  const session = sessionOf(event);
  const createdAt = iso(event.createdAt);
  const assetUrls = assets && mapValues(assets, urlOf);
  const [message, fields] = [messageOf(core, event), event.bulk?.fields];
  return {
    id: event.id,
    kind: event.kind,
    state: event.state,
    seq: event.seq,
    change: event.change,
    title: event.title,
    message: assetUrls ? withAssets(message, assetUrls) : message,
    url: tapUrl(baseUrl, { id: event.id, kind: event.kind, sessionId: event.sessionId, link: url }),
    link: url,
    fields: assetUrls && fields ? fieldsWithAssets(fields, assetUrls) : fields,
    detail: event.bulk?.detail,
    assets: assetUrls,
    image: image && urlOf(image),
    attachment: attachment && { name: attachment.name, url: urlOf(attachment.file) },
    type: event.type ?? undefined,
    level: event.level,
    code: event.code ?? undefined,
    selfHealing: event.selfHealing || undefined,
    key: event.key ?? undefined,
    project: event.project ?? session?.project,
    host: host ?? session?.host,
    session,
    createdAt,
    expiresAt: iso(event.expiresAt),
    snoozedUntil: iso(event.snoozedUntil),
    closedAt: iso(event.closedAt),
    answer: event.answer?.values ? { values: withFileUrls(event.answer.values, urlOf) } : (event.answer ?? undefined),
    cancelled: event.cancelled ?? undefined,
    seenAt: iso(event.seenAt),
    clearedAt: iso(event.clearedAt),
    needsYou: event.needsYou,
    verdict: undefined,
    receipt: receiptOf(core, event, createdAt, now),
    options: content.options,
    other: content.other,
    reasonFor: content.reasonFor,
    purpose: content.purpose,
    shared: content.shared,
    params: content.params,
    cost: content.cost,
    say: content.say,
    channel: content.channel,
    importance: content.importance,
    vibration: content.vibration,
    final: content.final,
    automatic: content.automatic,
    quiet: content.quiet,
    markdown: content.markdown,
    tags: content.tags,
    links: content.links,
    icon: content.icon,
  };
}

/** With what the policy says of a push (`phone`), or of a toast or desktop notice (`screen`). */
export function presentJudged(
  hub: Presenting,
  event: StoredEvent,
  viewpoint: Viewpoint,
  audience: 'phone' | 'screen',
): HubEvent {
  const presented = presentEvent(hub, event, viewpoint);
  presented.verdict = hub.delivery.verdict(event, audience, viewpoint.now);
  return presented;
}

export function presentSession(session: StoredSession, worker?: HubSession['worker']): HubSession {
  const state = session.pendingDecisions ? 'blocked' : session.state;
  const unseenState = session.pendingDecisions > 0 || session.noticeUnseen;
  return {
    ...refOf(session.id, session),
    background: session.background ?? false,
    state,
    change: session.change,
    attention: unseenState && state !== 'running' ? state : undefined,
    pendingDecisions: session.pendingDecisions,
    unseen: session.unseen,
    startedAt: iso(session.startedAt),
    stateAt: iso(session.stateAt),
    lastActivityAt: iso(session.lastActivityAt),
    worker,
  };
}

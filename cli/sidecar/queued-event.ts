import type { HubEvent, PublishRequest } from '../../src/contract/event.ts';
import { defaultsOf, lifeSeconds, tapUrl } from '../../src/contract/event-defaults.ts';
import type { Item, Ruling } from './records.ts';

const iso = (ms: number): string => new Date(ms).toISOString();

/** A publish that is still in the outbox, as the hub will show it. */
export function queuedEvent(item: Item, ruling: Ruling | undefined, baseUrl: string): HubEvent {
  const request: PublishRequest = JSON.parse(item.body);
  const { kind, message = '', url: link, session } = request;
  // These say how to store it, or name files that have no address yet.
  const { timeoutSeconds: _life, ttlSeconds: _ttl, delaySeconds: _delay, dedupe: _dedupe, ...rest } = request;
  const { assets: _assets, image: _image, attachment: _attachment, ...content } = rest;
  const life = lifeSeconds(request);
  const settled = defaultsOf(request);
  const state = kind === 'send' ? 'sent' : (ruling?.state ?? 'pending');
  return {
    ...content,
    ...settled,
    id: item.id,
    state,
    seq: 0,
    change: 0,
    message,
    url: tapUrl(baseUrl, { id: item.id, kind, sessionId: session?.id, link }),
    link,
    createdAt: iso(item.at),
    expiresAt: life === undefined ? undefined : iso(Math.ceil(item.at + life * 1000)),
    closedAt: ruling && iso(ruling.at),
    cancelled: ruling?.state === 'cancelled' ? { by: 'agent', reason: ruling.reason } : undefined,
    needsYou: state === 'pending',
    receipt: { storedAt: iso(item.at), deliveries: [], queued: true },
  };
}

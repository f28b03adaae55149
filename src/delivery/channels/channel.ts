import type { Core } from '../../hub.ts';
import type { StoredDestination } from '../../store/queries/destinations.ts';
import type { StoredEvent } from '../../store/queries/read-events.ts';
import type { DeliveryRow } from '../../store/schema/deliveries.ts';
import type { Posted, Poster, Reply } from '../post.ts';
import type { Vapid } from '../vapid.ts';

/** One try at one delivery. */
export interface Parcel {
  task: 'send' | 'withdraw';
  row: DeliveryRow;
  event: StoredEvent;
  destination: StoredDestination;
  /** For Web Push: how many events need the owner. */
  badge?: number;
}

/** `refused` ends this delivery, and `gone` all to its destination. */
export type Outcome = { retryAfterMs?: number; misconfigured?: boolean } & (
  | { result: 'accepted'; reason?: string }
  | { result: 'retry' | 'refused' | 'gone'; reason: string }
);

export interface Outbound {
  core: Core;
  poster: Poster;
  vapid: Vapid;
}

export interface Channel {
  /** How many sends to one destination may be under way. With 1 they arrive in order. */
  atOnce: number;
  send(outbound: Outbound, parcel: Parcel): Promise<Outcome>;
  /** Takes the notification of a closed decision off the device. */
  withdraw?(outbound: Outbound, parcel: Parcel): Promise<Outcome>;
  /** What the owner can do about a destination in each state. */
  fixes: Record<'failing' | 'misconfigured' | 'dead', string>;
}

const longestRetryAfterMs = 3_600_000;

/** `Retry-After` is seconds or a date. */
function retryAfterMs({ headers }: Reply): number | undefined {
  const text = headers['retry-after'] ?? '';
  const ms = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return ms > 0 ? Math.min(ms, longestRetryAfterMs) : undefined;
}

interface Reading {
  /** As a sentence names it. */
  service: string;
  /** The statuses that mean the address is gone for good. */
  gone?: number[];
  /** The service's own word for what went wrong. */
  explain?(reply: Reply): string | undefined;
}

export function outcomeOf(posted: Posted, { service, gone = [], explain }: Reading): Outcome {
  if ('failure' in posted) return { result: 'retry', reason: `${service} ${posted.failure}` };
  const { status } = posted;
  if (status >= 200 && status < 300) return { result: 'accepted' };
  const explanation = explain?.(posted)
    ?.replace(/[^ -~]+/g, ' ')
    .trim()
    .slice(0, 120);
  const reason = `${service} answered ${status}${explanation ? ` (${explanation})` : ''}`;
  if (gone.includes(status)) return { result: 'gone', reason };
  // Microsoft's push service throttles with 406.
  if (status >= 500 || [406, 408, 425, 429].includes(status)) {
    return { result: 'retry', reason, retryAfterMs: retryAfterMs(posted) };
  }
  if (status < 400 || [401, 403, 404, 405, 410].includes(status)) {
    return { result: 'retry', reason: `${reason}, which is a configuration error`, misconfigured: true };
  }
  return { result: 'refused', reason };
}

export const jsonHeaders = { 'content-type': 'application/json' };

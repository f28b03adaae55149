import { hash } from 'node:crypto';
import type { PublishRequest } from '../contract/event.ts';
import { levelOfType } from '../contract/event-types.ts';
import { mintId } from '../contract/ids.ts';
import { defaults } from '../contract/limits.ts';
import type { NewEvent } from '../store/queries/insert-events.ts';

/** When a request reached the hub, and how long it had waited in an outbox by then. */
export interface Arrival {
  now: number;
  ageMs?: number;
}

function lifeSeconds({ kind, timeoutSeconds, ttlSeconds, delaySeconds = 0 }: PublishRequest): number | undefined {
  if (kind === 'send') return delaySeconds + (ttlSeconds ?? defaults.ttlSeconds);
  return timeoutSeconds ?? (kind === 'ask' ? defaults.askSeconds : undefined);
}

/** The row that a request becomes, with every default applied. */
export function draftEvent(owner: string, request: PublishRequest, { now, ageMs = 0 }: Arrival): NewEvent {
  const {
    id,
    kind,
    title,
    message = '',
    fields,
    detail,
    type,
    level,
    code,
    selfHealing,
    key,
    dedupe,
    project,
    ...rest
  } = request;
  const { timeoutSeconds: _timeout, ttlSeconds: _ttl, ...content } = rest;
  // A retry may carry a newer cost and session title, and is still the same event.
  const identity = JSON.stringify({ ...request, id: undefined, session: undefined, cost: undefined });
  const life = lifeSeconds(request);
  return {
    id: id ?? mintId(kind),
    owner,
    digest: hash('sha256', identity, 'base64').slice(0, 22),
    kind,
    state: kind === 'send' ? 'sent' : 'pending',
    sessionId: request.session?.id ?? null,
    project: project ?? request.session?.project ?? null,
    type: type ?? null,
    level: level ?? levelOfType(type),
    code: code ?? (request.final ? 'session.finished' : null),
    selfHealing: selfHealing ?? false,
    hasButtons: kind === 'send' && Boolean(request.options?.length),
    key: key ?? null,
    dedupe: dedupe ?? null,
    title: title?.trim() ? title : (request.session?.agent ?? defaults.title),
    message,
    content,
    bulk: fields || detail ? { fields, detail } : null,
    bytes: Buffer.byteLength(identity),
    createdAt: now,
    expiresAt: life === undefined ? null : Math.round(now - ageMs + life * 1000),
  };
}

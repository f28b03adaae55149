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

/** What has a column of its own, or has done its work once the deadline is set. The rest is the row's content. */
const notContent = new Set<string>([
  'id',
  'kind',
  'title',
  'message',
  'fields',
  'detail',
  'type',
  'level',
  'code',
  'selfHealing',
  'key',
  'dedupe',
  'project',
  'timeoutSeconds',
  'ttlSeconds',
] satisfies (keyof PublishRequest)[]);

/** A retry may carry a newer cost and session title, and is still the same event. */
const notIdentity = new Set<string>(['id', 'session', 'cost'] satisfies (keyof PublishRequest)[]);

function without(request: PublishRequest, names: Set<string>): Partial<PublishRequest> {
  const rest: Record<string, unknown> = {};
  for (const name in request) if (!names.has(name)) rest[name] = request[name as keyof PublishRequest];
  return rest;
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
  } = request;
  const identity = JSON.stringify(without(request, notIdentity));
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
    content: without(request, notContent),
    bulk: fields || detail ? { fields, detail } : null,
    bytes: Buffer.byteLength(identity),
    createdAt: now,
    dueAt: now + Math.round((request.delaySeconds ?? 0) * 1000),
    expiresAt: life === undefined ? null : Math.round(now - ageMs + life * 1000),
  };
}

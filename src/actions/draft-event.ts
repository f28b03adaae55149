import { hash } from 'node:crypto';
import type { PublishRequest } from '../contract/event.ts';
import { defaultsOf, identityOf, lifeSeconds, without } from '../contract/event-defaults.ts';
import { mintId } from '../contract/ids.ts';
import type { NewEvent } from '../store/queries/insert-events.ts';

/** When a request reached the hub, and how long it had waited in an outbox by then. */
export interface Arrival {
  now: number;
  ageMs?: number;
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

/** The row that a request becomes, with every default applied. */
export function draftEvent(owner: string, request: PublishRequest, { now, ageMs = 0 }: Arrival): NewEvent {
  const { id, kind, message = '', fields, detail, type, selfHealing, key, dedupe } = request;
  const { state, title, level, code, project } = defaultsOf(request);
  const identity = identityOf(request);
  const life = lifeSeconds(request);
  return {
    id: id ?? mintId(kind),
    owner,
    digest: hash('sha256', identity, 'base64').slice(0, 22),
    kind,
    state,
    sessionId: request.session?.id ?? null,
    project: project ?? null,
    type,
    level,
    code,
    selfHealing: selfHealing ?? false,
    hasButtons: kind === 'send' && Boolean(request.options?.length),
    key,
    dedupe,
    title,
    message,
    content: without(request, notContent),
    bulk: fields || detail ? { fields, detail } : undefined,
    bytes: Buffer.byteLength(identity),
    createdAt: now,
    expiresAt: life === undefined ? null : Math.round(now - ageMs + life * 1000),
  };
}

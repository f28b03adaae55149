// What follows from a publish request alone. The hub stores it, and a sidecar shows it for an event that is still queued.
import type { EventKind, HubEvent, PublishRequest } from './event.ts';
import { levelOfType } from './event-types.ts';
import { defaults } from './limits.ts';

export function lifeSeconds({
  kind,
  timeoutSeconds,
  ttlSeconds,
  delaySeconds = 0,
}: PublishRequest): number | undefined {
  if (kind === 'send') return delaySeconds + (ttlSeconds ?? defaults.ttlSeconds);
  return timeoutSeconds ?? (kind === 'ask' ? defaults.askSeconds : undefined);
}

/** A loop, since rest and spread take several times as long, on every publish. */
export function without(request: PublishRequest, names: Set<string>): Partial<PublishRequest> {
  const rest: Record<string, unknown> = {};
  for (const name in request) if (!names.has(name)) rest[name] = request[name as keyof PublishRequest];
  return rest;
}

/** A schema puts an object's properties in its own order, but leaves a record's as they came. */
function inKeyOrder<Value>(record: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).sort(([one], [other]) => (one < other ? -1 : 1)));
}

const notIdentity = new Set<string>(['id', 'session', 'cost'] satisfies (keyof PublishRequest)[]);

/** What makes two requests one event. A retry may carry a newer cost and session title. */
export function identityOf(request: PublishRequest): string {
  const identity = without(request, notIdentity);
  if (identity.params) identity.params = inKeyOrder(identity.params);
  if (identity.assets) identity.assets = inKeyOrder(identity.assets);
  return JSON.stringify(identity);
}

export function defaultsOf(request: PublishRequest): Pick<HubEvent, 'state' | 'title' | 'level' | 'code' | 'project'> {
  const { kind, title, level, type, code, final, project, session } = request;
  return {
    state: kind === 'send' ? 'sent' : 'pending',
    title: title?.trim() ? title : (session?.agent ?? defaults.title),
    level: level ?? levelOfType(type),
    code: code ?? (final ? 'session.finished' : undefined),
    project: project ?? session?.project,
  };
}

/** What a tap opens. */
export function tapUrl(
  baseUrl: string,
  { id, kind, sessionId, link }: { id: string; kind: EventKind; sessionId?: string | null; link?: string },
): string {
  if (kind !== 'send') return `${baseUrl}/?${kind}=${id}`;
  return link ?? `${baseUrl}/?${sessionId ? `session=${encodeURIComponent(sessionId)}` : `event=${id}`}`;
}

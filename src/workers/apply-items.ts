// Hands collected items to the actions that HTTP requests reach. An item stays in its outbox until its result has been
// delivered, so any of them may come again. A publish or a file is harmless to repeat, by its id. Every other write
// commits together with a note of its place in the outbox, and is skipped when that place has been passed.
import { createHash } from 'node:crypto';
import { storeFile } from '../actions/files.ts';
import { publishWithdrawn } from '../actions/publish-withdrawn.ts';
import { setAside } from '../actions/workers.ts';
import { type AgentRoute, type AgentWriteName, agentRoutes } from '../contract/agent-routes.ts';
import { ApiError, invalid } from '../contract/errors.ts';
import { fitsBytes, formatBytes, KB, limits, MB } from '../contract/limits.ts';
import { parseJson } from '../contract/parse-json.ts';
import { type AgentWriteBody, agentWriteSchemas } from '../contract/schemas/agent-writes.ts';
import { check } from '../contract/schemas/check.ts';
import { sessionIdSchema } from '../contract/schemas/session.ts';
import {
  damageBodySchema,
  damageRoute,
  fileBodySchema,
  fileRoute,
  type ItemResult,
  type LinkItem,
} from '../contract/schemas/worker-link.ts';
import { type AgentReply, writeAsAgent } from '../http/agent-writes.ts';
import { iso, type Presenting } from '../live/present.ts';
import { asOneWrite } from '../store/as-one-write.ts';
import { claimItems } from '../store/queries/workers.ts';
import { type Link, LinkError } from './link.ts';

export interface Applying {
  hub: Presenting;
  workerId: string;
  baseUrl: string;
  link: Link;
  /** When the items reached the hub. */
  arrivedAt: number;
  signal: AbortSignal;
}

type Outcome = ItemResult & { reason?: string };

/**
 * Other writes wait for a commit, so one holds at most this much: 256 publishes, which share their statements, or 16
 * of the writes that have their own.
 */
const weights = { commit: 2 * MB, publish: 8 * KB, other: 128 * KB };

async function applyFile({ hub, workerId, link }: Applying, item: LinkItem): Promise<AgentReply> {
  const { name, sha256 } = check(fileBodySchema, parseJson(item.body));
  async function* verified(): AsyncGenerator<Buffer> {
    const digest = createHash('sha256');
    try {
      for await (const chunk of link.fetchFile(item.seq)) {
        digest.update(chunk);
        yield chunk;
      }
    } catch (error) {
      if (!(error instanceof LinkError && error.status === 404)) throw error;
    }
    if (digest.digest('hex') !== sha256) throw invalid('', `${name} is missing or damaged on the worker's disk`);
  }
  const upload = { id: item.id, name, owner: workerId, body: verified() };
  const { file, created } = await storeFile(hub.store, upload, Date.now());
  return { status: created ? 201 : 200, body: { id: file.id, name, size: file.size } };
}

function isAgentWrite(route: string): route is AgentWriteName {
  return Object.hasOwn(agentWriteSchemas, route);
}

function readWrite(name: AgentWriteName, { id, body }: LinkItem): AgentWriteBody<AgentWriteName> {
  const { subject, maxBodyBytes = limits.bodyBytes }: AgentRoute = agentRoutes[name];
  // The sidecar may have added an id.
  if (!fitsBytes(body, maxBodyBytes + KB))
    throw new ApiError('too_large', `the request is larger than the limit of ${formatBytes(maxBodyBytes)}`);
  if (subject === 'session') check(sessionIdSchema, id);
  return check(agentWriteSchemas[name], parseJson(body));
}

/** Up to the call of a publish or a report this runs without a pause, which keeps a run of them in order. */
async function apply(applying: Applying, item: LinkItem): Promise<AgentReply> {
  const { hub, workerId, baseUrl, arrivedAt } = applying;
  const { route, id, withdrawn } = item;
  if (route === fileRoute) return applyFile(applying, item);
  if (route === damageRoute) throw invalid('', check(damageBodySchema, parseJson(item.body)).reason);
  if (!isAgentWrite(route)) throw invalid('', `this hub has no route "${route}"; upgrade it to the worker's version`);

  const body = readWrite(route, item);
  const now = Date.now();
  const write = { hub, caller: { id: workerId }, id, body, baseUrl, now, ageMs: item.ageMs + now - arrivedAt };
  if (route === 'publish' && withdrawn)
    await publishWithdrawn(hub.store, workerId, body as AgentWriteBody<'publish'>, withdrawn.reason, now);
  return writeAsAgent<AgentWriteName>(route, write);
}

/** A cancel that came too late, or an `ack` of an unknown session, has an outcome and is no fault of the item. */
function isFaulty({ route }: LinkItem, { code }: ApiError): boolean {
  return code === 'invalid' || code === 'too_large' || route === 'publish' || route === fileRoute;
}

/** The sidecar has these two already. */
const withoutBulk = <Body extends object>(body: Body): Body => ({ ...body, fields: undefined, detail: undefined });

/** Throws any failure that is not the item's own doing, so that the item is collected again. */
function refusalOf(item: LinkItem, error: unknown): Outcome {
  if (!(error instanceof ApiError) || error.status >= 429) throw error;
  const { event, ...refusal } = error.toBody();
  const body = { ...refusal, event: event && withoutBulk(event) };
  return { seq: item.seq, status: error.status, body, setAside: isFaulty(item, error), reason: error.message };
}

function outcomeOf(applying: Applying, item: LinkItem): Promise<Outcome> {
  return apply(applying, item).then(
    ({ status, body }) => ({ seq: item.seq, status, body: withoutBulk(body) }),
    (error: unknown) => refusalOf(item, error),
  );
}

function groupNeighbours(items: LinkItem[], belongs: (item: LinkItem) => boolean): LinkItem[][] {
  const groups: LinkItem[][] = [];
  let open = false;
  for (const item of items) {
    if (open && belongs(item)) groups.at(-1)?.push(item);
    else groups.push([item]);
    open = belongs(item);
  }
  return groups;
}

/** What `applyItems` takes: each file alone, and what lies between two files. */
export function splitAtFiles(items: LinkItem[]): LinkItem[][] {
  return groupNeighbours(items, ({ route }) => route !== fileRoute);
}

const isPlainPublish = ({ route, withdrawn }: LinkItem): boolean => route === 'publish' && !withdrawn;
/** These join the writer's queue as they are called, and do all their work there, so they need not be awaited in turn. */
const takesItsTurn = (item: LinkItem): boolean => isPlainPublish(item) || item.route === 'report';
const needsClaim = ({ route }: LinkItem): boolean => route !== 'publish' && isAgentWrite(route);

async function applyInOrder(applying: Applying, items: LinkItem[]): Promise<Outcome[]> {
  const last = items.findLast(needsClaim);
  const passed = last ? await claimItems(applying.hub.store.db, applying.workerId, last.seq) : 0;
  const outcomes: Outcome[] = [];
  for (const group of groupNeighbours(items, takesItsTurn)) {
    const started = group.map(async (item) =>
      needsClaim(item) && item.seq <= passed ? { seq: item.seq, status: 200 } : outcomeOf(applying, item),
    );
    // None may still be running when the transaction ends.
    await Promise.allSettled(started);
    outcomes.push(...(await Promise.all(started)));
  }
  return outcomes;
}

/** Commits all of the items or none, so that a failure lets no item overtake another. Halving finds the one at fault. */
async function commit(applying: Applying, items: LinkItem[]): Promise<Outcome[]> {
  const { hub, signal } = applying;
  const [first, second] = items;
  if (!first) return [];
  signal.throwIfAborted();
  const weight = items.reduce(
    (sum, item) => sum + Math.max(item.body.length, isPlainPublish(item) ? weights.publish : weights.other),
    0,
  );
  if (!second || weight <= weights.commit) {
    try {
      return await asOneWrite(hub.store, weight, (store) =>
        applyInOrder({ ...applying, hub: { ...hub, store } }, items),
      );
    } catch (error) {
      if (!second) return [refusalOf(first, error)];
    }
  }
  const half = items.length >> 1;
  return [...(await commit(applying, items.slice(0, half))), ...(await commit(applying, items.slice(half)))];
}

/** Resolves once every item of one part of a batch is committed or set aside. */
export async function applyItems(applying: Applying, items: LinkItem[]): Promise<ItemResult[]> {
  const [first] = items;
  const results = first?.route === fileRoute ? [await outcomeOf(applying, first)] : await commit(applying, items);
  const faulty = items.flatMap(({ seq, route, id }, at) => {
    const { setAside: isSetAside, reason = '' } = results[at] ?? {};
    const what = route === damageRoute ? 'a damaged record' : `${route} ${id}`;
    return isSetAside ? [{ seq, at: iso(Date.now()), what, reason: reason.slice(0, 500) }] : [];
  });
  if (faulty.length) await setAside(applying.hub.store, applying.workerId, faulty);
  return results.map(({ reason: _reason, ...result }) => result);
}

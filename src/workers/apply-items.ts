// Hands collected items to the actions that HTTP requests reach. An item stays in its outbox until its result has been
// delivered, so any of them may come again. A publish or a file is harmless to repeat, by its id. Every other write
// commits together with a note of its place in the outbox, and is skipped when that place has been passed.
import { createHash } from 'node:crypto';
import { storeFile } from '../actions/files.ts';
import { publishWithdrawn } from '../actions/publish-withdrawn.ts';
import { setAside } from '../actions/workers.ts';
import { type AgentRoute, type AgentWriteName, agentRoutes } from '../contract/agent-routes.ts';
import { ApiError, invalid } from '../contract/errors.ts';
import { fitsBytes, formatBytes, KB, limits } from '../contract/limits.ts';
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
import { claimItem } from '../store/queries/workers.ts';
import type { Store } from '../store/store.ts';
import type { BulkWrite, Tx, Writer } from '../store/writer.ts';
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

class AppliedBefore extends Error {}

/** A store whose first commit also claims the item. */
function claiming(store: Store, workerId: string, seq: number): Store {
  let claimed = false;
  async function write<Result>(run: (tx: Tx) => Promise<Result>): Promise<Result> {
    const result = await store.writer.write(async (tx) => {
      if (!claimed && !(await claimItem(tx, workerId, seq))) throw new AppliedBefore();
      return run(tx);
    });
    claimed = true;
    return result;
  }
  const writeInBulk = <Item, Result>(bulk: BulkWrite<Item, Result>, item: Item): Promise<Result> =>
    write(async (tx) => (await bulk(tx, [item]))[0] as Result);
  return { ...store, writer: { write, writeInBulk } as Writer };
}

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

/** Up to the call of a publish this runs without a pause, which keeps a run of them in order. */
async function apply(applying: Applying, item: LinkItem): Promise<AgentReply> {
  const { hub, workerId, baseUrl, arrivedAt } = applying;
  const { route, id, seq, withdrawn } = item;
  if (route === fileRoute) return applyFile(applying, item);
  if (route === damageRoute) throw invalid('', check(damageBodySchema, parseJson(item.body)).reason);
  if (!isAgentWrite(route)) throw invalid('', `this hub has no route "${route}"; upgrade it to the worker's version`);

  const body = readWrite(route, item);
  const now = Date.now();
  const write = { hub, caller: { id: workerId }, id, body, baseUrl, now, ageMs: item.ageMs + now - arrivedAt };
  if (route !== 'publish')
    return writeAsAgent<AgentWriteName>(route, {
      ...write,
      hub: { ...hub, store: claiming(hub.store, workerId, seq) },
    });
  if (withdrawn) await publishWithdrawn(hub.store, workerId, body as AgentWriteBody<'publish'>, withdrawn.reason, now);
  return writeAsAgent<AgentWriteName>(route, write);
}

/** A cancel that came too late, or an `ack` of an unknown session, has an outcome and is no fault of the item. */
function isFaulty({ route }: LinkItem, { code }: ApiError): boolean {
  return code === 'invalid' || code === 'too_large' || route === 'publish' || route === fileRoute;
}

/** The sidecar has these two already. */
const withoutBulk = <Body extends object>(body: Body): Body => ({ ...body, fields: undefined, detail: undefined });

/** Rejects with any failure that is not the item's own doing, so that the item is collected again. */
async function resultOf(applying: Applying, item: LinkItem): Promise<ItemResult & { reason?: string }> {
  const { seq } = item;
  try {
    const { status, body } = await apply(applying, item);
    return { seq, status, body: withoutBulk(body) };
  } catch (error) {
    if (error instanceof AppliedBefore) return { seq, status: 200 };
    if (!(error instanceof ApiError) || error.status >= 429) throw error;
    const { event, ...refusal } = error.toBody();
    const body = { ...refusal, event: event && withoutBulk(event) };
    return { seq, status: error.status, body, setAside: isFaulty(item, error), reason: error.message };
  }
}

/** Neighbouring publishes share a commit. Anything else may depend on what came before it, and goes alone. */
function inRuns(items: LinkItem[]): LinkItem[][] {
  const runs: LinkItem[][] = [];
  let sharing = false;
  for (const item of items) {
    const shares = item.route === 'publish' && !item.withdrawn;
    if (shares && sharing) runs.at(-1)?.push(item);
    else runs.push([item]);
    sharing = shares;
  }
  return runs;
}

/** Resolves once every item is committed or set aside. */
export async function applyItems(applying: Applying, items: LinkItem[]): Promise<ItemResult[]> {
  const results: Awaited<ReturnType<typeof resultOf>>[] = [];
  for (const run of inRuns(items)) {
    applying.signal.throwIfAborted();
    results.push(...(await Promise.all(run.map((item) => resultOf(applying, item)))));
  }
  const faulty = items.flatMap(({ seq, route, id }, at) => {
    const { setAside: isSetAside, reason = '' } = results[at] ?? {};
    const what = route === damageRoute ? 'a damaged record' : `${route} ${id}`;
    return isSetAside ? [{ seq, at: iso(Date.now()), what, reason: reason.slice(0, 500) }] : [];
  });
  if (faulty.length) await setAside(applying.hub.store, applying.workerId, faulty);
  return results.map(({ reason: _reason, ...result }) => result);
}

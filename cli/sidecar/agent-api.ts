// The agent routes, as local callers reach them. Each POST of the table goes into the outbox, and gets the hub's own
// reply if that comes within a moment. Only a publish and a cancel are looked into, since an event that is still queued
// must be read, waited on and cancelled like any other.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { type AgentRoute, type AgentWriteName, agentRoutes, filePath } from '../../src/contract/agent-routes.ts';
import { ApiError, type ErrorBody, unknownEvent } from '../../src/contract/errors.ts';
import { type HubEvent, isOpen, type PublishRequest } from '../../src/contract/event.ts';
import { identityOf } from '../../src/contract/event-defaults.ts';
import { checkUpload, fileTooLarge, unknownFile } from '../../src/contract/file-upload.ts';
import { isEventId, isId, mintId } from '../../src/contract/ids.ts';
import { limits } from '../../src/contract/limits.ts';
import { readJsonBody } from '../../src/contract/read-body.ts';
import { agentWriteSchemas, waitQuerySchema } from '../../src/contract/schemas/agent-writes.ts';
import { check } from '../../src/contract/schemas/check.ts';
import { sessionIdSchema } from '../../src/contract/schemas/session.ts';
import { type FileBody, fileRoute, type ItemResult } from '../../src/contract/schemas/worker-link.ts';
import { version } from '../../src/contract/version.ts';
import type { SidecarIdentity } from '../../src/contract/workers.ts';
import { type Call, firstOf, type Reply, type Route } from './http.ts';
import type { HubLink } from './hub-link.ts';
import type { Outbox } from './outbox.ts';
import type { Item } from './records.ts';

/** How long a request for a file waits for the hub to send it. The CLI then asks again. */
const fileWaitMs = 20_000;

export class AgentApi {
  readonly #outbox: Outbox;
  readonly #link: HubLink;
  /** Longer than the link's grace, so that a hub that has fallen silent is known to be away by then. */
  readonly #momentMs: number;

  constructor(outbox: Outbox, link: HubLink) {
    this.#outbox = outbox;
    this.#link = link;
    this.#momentMs = 1.5 * link.graceMs;
  }

  routes(): Route[] {
    const writes = Object.keys(agentWriteSchemas) as AgentWriteName[];
    return [
      ...writes.map((name) => ({ ...agentRoutes[name], handle: (call: Call) => this.#write(name, call) })),
      { ...agentRoutes.read, handle: async (call) => ({ body: this.#present(await this.#find(call)) }) },
      { ...agentRoutes.wait, handle: (call) => this.#wait(call) },
      {
        ...agentRoutes.outstanding,
        handle: ({ id }) => ({ body: { items: this.#outbox.outstanding(id).map((event) => this.#present(event)) } }),
      },
      { method: 'PUT', path: filePath, handle: (call) => this.#upload(call) },
      { method: 'GET', path: filePath, handle: (call) => this.#download(call) },
      { method: 'GET', path: '/api/me', handle: () => ({ body: this.#identity() }) },
      { method: 'GET', path: '/healthz', open: true, handle: () => ({ body: { ok: true } }) },
    ];
  }

  #identity(): SidecarIdentity {
    const { connected, seenAt } = this.#link;
    const sidecar = {
      hubConnected: connected,
      hubSeenAt: seenAt === undefined ? undefined : new Date(seenAt).toISOString(),
      queued: this.#outbox.ledger.items.size,
      setAside: this.#outbox.folder.countSetAside(),
    };
    return { kind: 'agent', id: 'sidecar', name: hostname(), version, now: new Date().toISOString(), sidecar };
  }

  #present(event: HubEvent): HubEvent {
    const waiting = isOpen(event) ? this.#link.hasWait(event.id) : undefined;
    return { ...event, receipt: { ...event.receipt, waiting, hubAway: !this.#link.connected || undefined } };
  }

  #known(id: string): HubEvent {
    const event = this.#outbox.find(id);
    if (event) return event;
    const refusal = this.#outbox.ledger.refusals.get(id);
    throw refusal ? new ApiError('not_found', refusal.message) : unknownEvent(id);
  }

  /** Copies of old events are dropped, so the hub is asked for one that is missing. */
  async #find(call: Call): Promise<HubEvent> {
    const { id } = call;
    const { ledger, news } = this.#outbox;
    const event = this.#outbox.find(id);
    if (event) return event;
    if (this.#link.connected && isEventId(id) && !ledger.refusals.has(id)) {
      this.#link.want(id);
      await firstOf(call, this.#momentMs, [news, id], [this.#link.news, 'away']);
    }
    return this.#known(id);
  }

  async #wait(call: Call): Promise<Reply> {
    const { timeout } = check(waitQuerySchema, Object.fromEntries(call.query));
    const endMs = performance.now() + timeout * 1000;
    await this.#find(call);
    for (;;) {
      const event = this.#known(call.id);
      const leftMs = endMs - performance.now();
      if (!isOpen(event) || leftMs <= 0 || call.outgoing.destroyed) return { body: this.#present(event) };
      const untilDeadlineMs = event.receipt.queued ? Date.parse(event.expiresAt ?? '') - Date.now() : 0;
      const unpark = this.#link.park(call.id);
      await firstOf(call, untilDeadlineMs > 0 ? Math.min(leftMs, untilDeadlineMs) : leftMs, [
        this.#outbox.news,
        call.id,
      ]);
      unpark();
    }
  }

  /** The hub's reply to an item, if it gives one soon. Throws its refusal. */
  async #replyTo(call: Call, { seq, id }: Item): Promise<{ status: number; body: object } | undefined> {
    if (!this.#link.connected) return undefined;
    const settled: Parameters<typeof firstOf>[2] = [this.#outbox.news, `item ${seq}`];
    const { status = 0, body } =
      (await firstOf<ItemResult>(call, this.#momentMs, settled, [this.#link.news, 'away'])) ?? {};
    if (!body) return undefined;
    const { fields, detail } = this.#outbox.ledger.copies.get(id)?.event ?? {};
    if (status < 400) return { status, body: { ...body, fields, detail } };
    const refusal = body as ErrorBody;
    throw ApiError.fromBody({ ...refusal, event: refusal.event && { ...refusal.event, fields, detail } });
  }

  async #write(name: AgentWriteName, call: Call): Promise<Reply> {
    const { subject, maxBodyBytes = limits.bodyBytes }: AgentRoute = agentRoutes[name];
    const { id } = call;
    // The hub checks what was sent, and not what a schema has made of it.
    const sent = await readJsonBody(call.incoming, maxBodyBytes);
    const checked = check(agentWriteSchemas[name], sent);
    if (name === 'publish') return this.#publish(call, sent as object, checked as PublishRequest);
    if (subject === 'session') check(sessionIdSchema, id);
    if (subject === 'event') await this.#find(call);
    const cancelled = name === 'cancel' && this.#cancelHere(id, (checked as { reason?: string }).reason);
    if (cancelled) return { body: cancelled };

    const reply = await this.#replyTo(call, this.#outbox.add({ route: name, id, body: JSON.stringify(sent) }));
    const receipt = { queued: true, hubAway: !this.#link.connected || undefined };
    return reply ?? { status: 202, body: subject === 'event' ? this.#present(this.#known(id)) : { receipt } };
  }

  async #publish(call: Call, sent: object, request: PublishRequest): Promise<Reply> {
    const { ledger } = this.#outbox;
    const id = request.id ?? mintId(request.kind);
    const digest = hash('sha256', identityOf(request), 'base64').slice(0, 22);
    const [queued, copy] = [ledger.queued('publish', id), ledger.copies.get(id)];
    const earlier = (copy ?? queued)?.digest;
    if (earlier && earlier !== digest)
      throw new ApiError('conflict', `id: ${id} already names a different event; use a new id`, { path: 'id' });
    if (earlier && copy) return { body: this.#present(this.#known(id)) };

    const item = queued ?? this.#outbox.add({ route: 'publish', id, digest, body: JSON.stringify({ ...sent, id }) });
    const reply = await this.#replyTo(call, item);
    if (reply) return queued ? { body: reply.body } : reply;
    return { status: queued || copy ? 200 : 201, body: this.#present(this.#known(id)) };
  }

  /** Settles a cancel that needs no hub: of an event that is closed, or that no hub has seen. */
  #cancelHere(id: string, reason: string | undefined): HubEvent | undefined {
    if (isOpen(this.#known(id)) && !this.#outbox.withdraw(id, reason)) return undefined;
    const event = this.#present(this.#known(id));
    if (event.cancelled) return event;
    // The hub has the exact words.
    if (this.#link.connected && !event.receipt.queued) return undefined;
    if (!event.closedAt) throw new ApiError('conflict', `${id} is a send, so there is nothing to cancel`);
    throw new ApiError('closed', `${id} is closed: it ${event.answer ? 'was already answered' : 'expired'}`, { event });
  }

  async #upload(call: Call): Promise<Reply> {
    const { incoming, id, query } = call;
    const name = query.get('name') ?? '';
    checkUpload(id, name);
    const statedSize = Number(incoming.headers['content-length'] ?? 0);
    if (statedSize > limits.fileBytes) throw fileTooLarge();
    this.#outbox.assertRoomForFile(statedSize);
    // Left to itself, a refusal midway would close the socket before it was sent.
    const { blob, size, sha256 } = await this.#outbox.folder.saveBlob(incoming.iterator({ destroyOnReturn: false }));
    let item: Item;
    try {
      const body = JSON.stringify({ name, size, sha256 } satisfies FileBody);
      item = this.#outbox.add({ route: fileRoute, id, body, file: { blob, size } });
    } catch (error) {
      this.#outbox.folder.dropBlob(blob);
      throw error;
    }
    return (await this.#replyTo(call, item)) ?? { status: 201, body: { id, name, size } };
  }

  async #download(call: Call): Promise<Reply> {
    const { id } = call;
    const { folder, ledger, news } = this.#outbox;
    const ifMissing = new ApiError('unavailable', `the hub has not sent ${id} to this machine yet; try again`);
    if (!isId(id, 'file')) throw unknownFile(id);
    const queued = ledger.queued(fileRoute, id)?.file;
    if (queued) return { file: folder.blobPath(queued.blob), ifMissing };

    const file = folder.incomingPath(id);
    if (existsSync(file) || !this.#link.connected) return { file, ifMissing };
    this.#link.want(id);
    const outcome = await firstOf(call, fileWaitMs, [news, id], [this.#link.news, 'away']);
    if (outcome === 'unknown') throw unknownFile(id);
    return { file, ifMissing };
  }
}

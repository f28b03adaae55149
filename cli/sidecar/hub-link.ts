// The sidecar's end of the hub's link: whether the hub is there, and what to tell it at its next poll.
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { ApiError } from '../../src/contract/errors.ts';
import { isOpen, isOutstanding } from '../../src/contract/event.ts';
import { type Collected, linkLimits } from '../../src/contract/schemas/worker-link.ts';
import type { Outbox } from './outbox.ts';

/** The hub takes an agent for gone after 45 s without word of its wait. */
const reportWaitsEveryMs = 10_000;
/** A new wait is reported this soon. Most come just after their ask, whose own poll then goes first. */
const reportNewWaitMs = 100;

/** What lasts only as long as one link. */
interface Session {
  id: string;
  /** The last item that it was given. */
  sent: number;
  requests: number;
  sockets: Set<Socket>;
  refresh: Set<string>;
  wanted: Set<string>;
}

function takeSome(from: Set<string>, count: number): string[] {
  const taken: string[] = [];
  for (const id of from) if (taken.length < count && from.delete(id)) taken.push(id);
  return taken;
}

export class HubLink {
  /** `connected`, `away`, and `tell` when a poll has reason to return. */
  readonly news = new EventEmitter().setMaxListeners(0);
  /** How long the hub may be silent between two requests before it counts as away. */
  readonly graceMs: number;
  connected = false;
  seenAt: number | undefined;
  readonly #outbox: Outbox;
  readonly #waits = new Map<string, number>();
  #reported = { ids: new Set<string>(), at: 0 };
  #session: Session | undefined;
  #awayTimer: NodeJS.Timeout | undefined;
  #waitTimer: NodeJS.Timeout | undefined;

  constructor(outbox: Outbox, graceMs: number) {
    this.#outbox = outbox;
    this.graceMs = graceMs;
    outbox.news.on('added', () => this.news.emit('tell'));
  }

  /** Ends any earlier link. The hub may be another one, or one restored from a backup, so open events are checked. */
  open(id: string): void {
    const events = [...this.#outbox.ledger.copies.values()].map(({ event }) => event);
    const refresh = new Set(events.filter((event) => isOpen(event) || isOutstanding(event)).map((event) => event.id));
    this.#session = { id, sent: 0, requests: 0, sockets: new Set(), refresh, wanted: new Set() };
    this.#reported = { ids: new Set(), at: 0 };
    this.wantFiles(this.#outbox.ledger.owedFiles());
    this.news.emit('tell');
  }

  /** Throws unless this is the present link. */
  assertCurrent(id: unknown): Session {
    if (this.#session && this.#session.id === id) return this.#session;
    throw new ApiError('conflict', 'a newer link has replaced this one');
  }

  /** The hub is there while a request of its link is under way, and for a moment after unless it hangs up. */
  attend(id: unknown, outgoing: ServerResponse): void {
    const session = this.assertCurrent(id);
    session.requests++;
    clearTimeout(this.#awayTimer);
    this.#setConnected(true);
    outgoing.on('close', () => {
      if (--session.requests > 0 || session !== this.#session) return;
      this.#awayTimer = setTimeout(() => this.#setConnected(false), this.graceMs).unref();
    });
    const { socket } = outgoing.req;
    if (session.sockets.has(socket)) return;
    session.sockets.add(socket);
    socket.on('close', () => {
      session.sockets.delete(socket);
      if (session.sockets.size === 0 && session === this.#session) this.#setConnected(false);
    });
  }

  /** Asks the hub for an event or a file. Its reply comes as the outbox's news of that id. */
  want(id: string): void {
    this.#session?.wanted.add(id);
    this.news.emit('tell');
  }

  wantFiles(ids: string[]): void {
    for (const id of ids) if (!existsSync(this.#outbox.folder.incomingPath(id))) this.want(id);
  }

  hasWait(id: string): boolean {
    return this.#waits.has(id);
  }

  /** Notes that an agent waits on an event. Returns the function that ends that. */
  park(id: string): () => void {
    this.#waits.set(id, (this.#waits.get(id) ?? 0) + 1);
    if (!this.#reported.ids.has(id))
      this.#waitTimer ??= setTimeout(() => this.#noteNewWaits(), reportNewWaitMs).unref();
    return () => {
      const left = (this.#waits.get(id) ?? 0) - 1;
      if (left > 0) this.#waits.set(id, left);
      else this.#waits.delete(id);
    };
  }

  /** What the link has not been told yet. It is told each thing once. */
  collect(id: unknown): Collected {
    const session = this.assertCurrent(id);
    const items = this.#outbox.handOver(session.sent);
    session.sent = items.at(-1)?.seq ?? session.sent;
    return {
      items,
      queued: this.#outbox.ledger.items.size,
      waits: this.#dueWaits(),
      refresh: takeSome(session.refresh, linkLimits.batchItems),
      wanted: takeSome(session.wanted, linkLimits.wanted),
    };
  }

  #noteNewWaits(): void {
    this.#waitTimer = undefined;
    this.#reported.at = 0;
    if (this.#waits.size) this.news.emit('tell');
  }

  /** The hub takes a batch's items before its waits, so a wait may name an event of the same batch. */
  #dueWaits(): string[] {
    const now = performance.now();
    if (this.#reported.at && now - this.#reported.at < reportWaitsEveryMs) return [];
    const ids = [...this.#waits.keys()].slice(0, linkLimits.waits);
    this.#reported = { ids: new Set(ids), at: now };
    return ids;
  }

  #setConnected(connected: boolean): void {
    if (connected) this.seenAt = Date.now();
    if (connected === this.connected) return;
    this.connected = connected;
    this.news.emit(connected ? 'connected' : 'away');
  }
}

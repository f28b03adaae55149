// Requests on their way to the hub, and the hub's copies of the events that they made. Every change is a record, which
// is written before memory shows it, and synced before any reply that depends on it.
//
// An event has one judge. The sidecar expires or cancels it only while its item has not been handed to a hub, and the
// hand-over is on disk before the item leaves.
import { EventEmitter } from 'node:events';
import { ApiError, type ErrorBody } from '../../src/contract/errors.ts';
import { type HubEvent, isOpen, isOutstanding } from '../../src/contract/event.ts';
import { answeredFiles } from '../../src/contract/form.ts';
import { formatBytes, MB } from '../../src/contract/limits.ts';
import {
  copySchema,
  damageRoute,
  type ItemResult,
  type LinkDelivery,
  type LinkItem,
  linkLimits,
} from '../../src/contract/schemas/worker-link.ts';
import type { Journal } from './journal.ts';
import { type Ledger, weightOf, weightOfRuling } from './ledger.ts';
import { OutboxFolder } from './outbox-folder.ts';
import { queuedEvent } from './queued-event.ts';
import type { Item, NewItem, OutboxRecord, Ruling } from './records.ts';
import { recover } from './recover.ts';

const outboxLimits = { requestBytes: 64 * MB, fileBytes: 512 * MB };
/** A full outbox still takes what is said about its events, such as a cancel. */
const reserveBytes = MB;
/** The journal is rewritten once it is this much more than twice its size after the last time. */
const slackBytes = 4 * MB;

interface Options {
  /** Told what was recovered or set aside. */
  report(text: string): void;
  now?(): number;
  limits?: typeof outboxLimits;
}

export class Outbox {
  readonly folder: OutboxFolder;
  readonly ledger: Ledger;
  /** `added`; `item SEQ` with its result; and the id of an event or file, whenever what is known of it changes. */
  readonly news = new EventEmitter().setMaxListeners(0);
  readonly #journal: Journal;
  readonly #options: Required<Options>;
  #rewriteAtBytes = 0;
  #ownSync: Promise<void> = Promise.resolve();

  constructor(root: string, options: Options) {
    this.#options = { now: () => Date.now(), limits: outboxLimits, ...options };
    this.folder = new OutboxFolder(root);
    const { ledger, journal } = recover(this.folder, this.#options.now(), options.report);
    this.ledger = ledger;
    this.#journal = journal;
    this.#afterRewrite();
  }

  synced(): Promise<void> {
    return this.#journal.synced();
  }

  /** As `synced`, for requests and rulings alone. What came from the hub is on the hub's disk already. */
  ownSynced(): Promise<void> {
    return this.#ownSync;
  }

  close(): Promise<void> {
    return this.#journal.close();
  }

  assertRoomForFile(size: number): void {
    const { fileBytes } = this.#options.limits;
    if (this.ledger.fileBytes + size > fileBytes) throw this.#full(`${formatBytes(fileBytes)} of files`);
  }

  add(draft: NewItem): Item {
    this.#assertRoom(weightOf(draft), draft.route !== 'publish' && this.find(draft.id) ? reserveBytes : 0);
    if (draft.file) this.assertRoomForFile(draft.file.size);
    const item = this.ledger.nextItem(draft, this.#options.now());
    this.#commit([item]);
    this.#ownSync = this.synced();
    this.news.emit('added');
    return item;
  }

  /** The next items after `seq`. From here on the hub alone judges their events. */
  handOver(after: number): LinkItem[] {
    const { items, rulings } = this.ledger;
    const now = this.#options.now();
    const batch: LinkItem[] = [];
    let bytes = 0;
    for (const { seq, at, route, id, body } of items.values()) {
      if (seq <= after) continue;
      const ruling = rulings.get(seq);
      const withdrawn = ruling?.state === 'cancelled' ? { reason: ruling.reason } : undefined;
      // A clock that was set back must not give an expired ask a second life.
      batch.push({ seq, route, id, body, ageMs: Math.max(now, at, ruling?.at ?? 0) - at, withdrawn });
      bytes += weightOf({ body }) + weightOfRuling(ruling);
      if (batch.length === linkLimits.batchItems || bytes >= linkLimits.batchBytes) break;
    }
    const seq = batch.at(-1)?.seq ?? 0;
    if (seq > this.ledger.handed) this.#commit([{ type: 'handed', seq }]);
    return batch;
  }

  /** The event as it stands now, which may be the moment at which it expires. */
  find(id: string): HubEvent | undefined {
    const { ledger } = this;
    const event = ledger.copies.get(id)?.event;
    if (event) {
      // An answer that was collected while the hub is away must not be handed to the agent again.
      const collected = event.answer && !event.receipt.collectedAt && ledger.queued('collected', id);
      return collected
        ? { ...event, receipt: { ...event.receipt, collectedAt: new Date(collected.at).toISOString() } }
        : event;
    }
    const item = ledger.queued('publish', id);
    if (!item) return undefined;
    const queued = queuedEvent(item, ledger.rulings.get(item.seq), ledger.baseUrl);
    const deadline = Date.parse(queued.expiresAt ?? '');
    const isDue = queued.state === 'pending' && deadline <= this.#options.now();
    return isDue && this.#rule(id, { state: 'expired', at: deadline }) ? this.find(id) : queued;
  }

  /** Cancels an open event, if it is still the sidecar's to judge. */
  withdraw(id: string, reason: string | undefined): boolean {
    return this.#rule(id, { state: 'cancelled', at: this.#options.now(), reason: reason?.trim() || undefined });
  }

  outstanding(sessionId: string): HubEvent[] {
    const { copies, items } = this.ledger;
    const stored = [...copies.values()].map(({ event }) => event).filter((event) => event.session?.id === sessionId);
    // Every hook asks this, so other sessions' forms are passed over unparsed.
    const named = JSON.stringify(sessionId);
    const queued = [...items.values()].filter(
      ({ route, id, body }) => route === 'publish' && !id.startsWith('ntf_') && body.includes(named),
    );
    const ids = new Set([...stored.sort((one, other) => one.seq - other.seq), ...queued].map(({ id }) => id));
    return [...ids]
      .flatMap((id) => this.find(id) ?? [])
      .filter((event) => event.session?.id === sessionId && isOutstanding(event));
  }

  rememberHub(baseUrl: string): void {
    if (baseUrl !== this.ledger.baseUrl) this.#commit([{ type: 'hub', baseUrl }]);
  }

  accept({ results = [], changed = [], whole = [], unknown = [] }: LinkDelivery): void {
    const { copies } = this.ledger;
    for (const result of results) this.#settle(result);
    const known = changed.filter(({ id }) => copies.has(id));
    for (const event of [...known, ...whole]) this.#commit([this.#copyOf(event)]);
    for (const id of unknown) if (copies.has(id)) this.#commit([{ type: 'forget', id }]);
    for (const { id } of [...known, ...whole]) this.news.emit(id);
    for (const id of unknown) this.news.emit(id, 'unknown');
    for (const { receipt, answer } of known) {
      if (receipt.collectedAt) for (const { id } of answeredFiles(answer?.values)) this.folder.dropIncoming(id);
    }
    // A backlog is rewritten when it has drained, and not again and again on the way.
    if (this.#journal.bytes > this.#rewriteAtBytes + this.ledger.requestBytes) this.tidy();
  }

  /** Drops old copies, and gives back the space of what has been settled. */
  tidy(): void {
    this.ledger.prune(this.#options.now());
    this.#journal.rewrite(this.ledger.snapshot());
    this.#afterRewrite();
  }

  #afterRewrite(): void {
    this.#rewriteAtBytes = 2 * Math.max(0, this.#journal.bytes - this.ledger.requestBytes) + slackBytes;
    this.folder.keepIncoming(this.ledger.owedFiles());
  }

  #assertRoom(bytes: number, reserve: number): void {
    const { requestBytes } = this.#options.limits;
    if (this.ledger.requestBytes + bytes > requestBytes + reserve)
      throw this.#full(`${formatBytes(requestBytes)} of requests`);
  }

  #full(limit: string): ApiError {
    return new ApiError(
      'storage_full',
      `this machine's outbox is at its limit of ${limit}, and took nothing. It empties when the hub collects it: \`notify worker list\` there says why it does not`,
    );
  }

  #commit(records: OutboxRecord[]): void {
    this.#journal.append(records);
    for (const record of records) this.ledger.apply(record);
  }

  #rule(id: string, ruling: Ruling): boolean {
    const { ledger } = this;
    const item = ledger.queued('publish', id);
    if (!item || item.seq <= ledger.handed || ledger.copies.has(id) || ledger.rulings.has(item.seq)) return false;
    if (ruling.reason) this.#assertRoom(weightOfRuling(ruling), reserveBytes);
    this.#commit([{ type: 'ruling', seq: item.seq, ruling }]);
    this.#ownSync = this.synced();
    this.news.emit(id);
    return true;
  }

  /** Adds the bulk that the hub leaves out. What an agent may have been told is closed never opens again. */
  #copyOf({ verdict: _verdict, ...sent }: HubEvent, digest?: string): OutboxRecord {
    const earlier = this.ledger.copies.get(sent.id);
    const known = earlier?.event ?? this.find(sent.id);
    const { state, closedAt, answer, cancelled } = known && !isOpen(known) && isOpen(sent) ? known : sent;
    const bulk = { fields: sent.fields ?? known?.fields, detail: sent.detail ?? known?.detail };
    const event = { ...sent, ...bulk, state, closedAt, answer, cancelled };
    return { type: 'copy', at: this.#options.now(), event, digest: digest ?? earlier?.digest };
  }

  #settle(result: ItemResult): void {
    const { seq, status, body } = result;
    const item = this.ledger.items.get(seq);
    if (!item) return;
    const refusal = status >= 400 ? (body as ErrorBody | undefined) : undefined;
    const { data: event } = copySchema.safeParse(refusal ? refusal.event : body);
    const isPublish = item.route === 'publish';
    const records: OutboxRecord[] = [];
    if (event && (isPublish || this.ledger.copies.has(event.id)))
      records.push(this.#copyOf(event, isPublish && event.id === item.id ? item.digest : undefined));
    if (result.setAside && item.route !== damageRoute) {
      const message = this.#setAside(item, refusal?.error.message ?? `HTTP ${status}`);
      if (isPublish) records.push({ type: 'refusal', at: this.#options.now(), id: item.id, message });
    }
    this.#commit([...records, { type: 'settled', seq }]);
    const { file } = item;
    if (file) void this.synced().then(() => this.folder.dropBlob(file.blob));
    this.news.emit(`item ${seq}`, result);
    if (isPublish || event) this.news.emit(item.id);
  }

  #setAside({ seq, route, id, body, file }: Item, reason: string): string {
    const path = this.folder.putAside(`${seq}.json`, `${JSON.stringify({ route, id, reason, file, body })}\n`);
    if (file) this.folder.putBlobAside(file.blob);
    const message = `the hub refused ${id}: ${reason}. The request is kept in ${path}`;
    this.#options.report(message);
    return message;
  }
}

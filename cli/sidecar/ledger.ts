// What the journal's records add up to. It touches neither disk nor clock.
import { isOpen, isOutstanding } from '../../src/contract/event.ts';
import { answeredFiles } from '../../src/contract/form.ts';
import { MB } from '../../src/contract/limits.ts';
import type { Item, NewItem, OutboxRecord, RecordOf, Ruling } from './records.ts';

/** Whatever is dropped here the hub still has, and sends again when it is asked for. */
const keptForMs = 30 * 86_400_000;
const keptBytes = { decisions: 4 * MB, sends: MB };
const keptRefusals = 1000;

const keyOf = (route: string, id: string): string => `${route} ${id}`;

/** An item's text, and about as much again as the rest of it takes. */
export function weightOf({ body }: Pick<Item, 'body'>): number {
  return Buffer.byteLength(body) + 256;
}

/** A cancel's reason travels with its item, and may be far longer than that. */
export function weightOfRuling(ruling: Ruling | undefined): number {
  return ruling?.reason ? Buffer.byteLength(JSON.stringify(ruling.reason)) : 0;
}

export class Ledger {
  /** What the hub has not committed yet, oldest first. */
  readonly items = new Map<number, Item>();
  readonly rulings = new Map<number, Ruling>();
  /** The hub's latest word on each event, least recent first. */
  readonly copies = new Map<string, RecordOf<'copy'>>();
  /** Events that the hub would not store. */
  readonly refusals = new Map<string, RecordOf<'refusal'>>();
  readonly #firstAbout = new Map<string, Item>();
  handed = 0;
  lastSeq = 0;
  /** Empty until a hub has connected, which makes a link a path. */
  baseUrl = '';
  requestBytes = 0;
  fileBytes = 0;

  /** The queued item of this route that names this id. */
  queued(route: string, id: string): Item | undefined {
    return this.#firstAbout.get(keyOf(route, id));
  }

  /** The hub skips numbers that it has seen, so they start from the clock and rise even past a lost journal. */
  nextItem(draft: NewItem, at: number): Item {
    return { type: 'item', seq: Math.max(this.lastSeq + 1, at * 1000), at, ...draft };
  }

  /** The files of answers that no agent has collected. */
  owedFiles(): string[] {
    const owed = [...this.copies.values()].filter(({ event }) => isOutstanding(event));
    return owed.flatMap(({ event }) => answeredFiles(event.answer?.values).map(({ id }) => id));
  }

  apply(record: OutboxRecord): void {
    if ('seq' in record) this.lastSeq = Math.max(this.lastSeq, record.seq);
    if (record.type === 'item') this.#add(record);
    else if (record.type === 'settled') this.#remove(record.seq);
    else if (record.type === 'handed') this.handed = Math.max(this.handed, record.seq);
    else if (record.type === 'hub') this.baseUrl = record.baseUrl;
    else if (record.type === 'refusal') this.refusals.set(record.id, record);
    else if (record.type === 'forget') this.copies.delete(record.id);
    else if (record.type === 'copy') {
      this.copies.delete(record.event.id);
      this.copies.set(record.event.id, record);
    } else if (this.items.has(record.seq)) this.#rule(record.seq, record.ruling);
  }

  /** Drops the oldest copies that nobody is owed. A flood of sends never pushes an answer out. */
  prune(now: number): void {
    const room = { ...keptBytes };
    for (const { at, event } of [...this.copies.values()].reverse()) {
      const isRecent = now - at < keptForMs;
      if (event.state === 'pending' || (isRecent && (isOpen(event) || isOutstanding(event)))) continue;
      const pool = event.kind === 'send' ? 'sends' : 'decisions';
      if (room[pool] > 0) room[pool] -= JSON.stringify(event).length;
      else this.copies.delete(event.id);
      if (!isRecent) this.copies.delete(event.id);
    }
    for (const { id, at } of this.refusals.values()) {
      if (now - at >= keptForMs || this.refusals.size > keptRefusals) this.refusals.delete(id);
    }
  }

  /** The fewest records that add up to the same. */
  snapshot(): OutboxRecord[] {
    return [
      { type: 'hub', baseUrl: this.baseUrl },
      { type: 'handed', seq: this.handed },
      ...this.copies.values(),
      ...this.refusals.values(),
      ...this.items.values(),
      ...[...this.rulings].map(([seq, ruling]) => ({ type: 'ruling', seq, ruling }) as const),
    ];
  }

  #add(item: Item): void {
    if (this.items.has(item.seq)) return;
    this.items.set(item.seq, item);
    if (!this.queued(item.route, item.id)) this.#firstAbout.set(keyOf(item.route, item.id), item);
    if (item.route === 'publish') this.refusals.delete(item.id);
    this.requestBytes += weightOf(item);
    this.fileBytes += item.file?.size ?? 0;
  }

  #rule(seq: number, ruling: Ruling): void {
    this.requestBytes += weightOfRuling(ruling) - weightOfRuling(this.rulings.get(seq));
    this.rulings.set(seq, ruling);
  }

  #remove(seq: number): void {
    const item = this.items.get(seq);
    if (!item) return;
    this.items.delete(seq);
    this.requestBytes -= weightOf(item) + weightOfRuling(this.rulings.get(seq));
    this.rulings.delete(seq);
    if (this.queued(item.route, item.id) === item) this.#firstAbout.delete(keyOf(item.route, item.id));
    this.fileBytes -= item.file?.size ?? 0;
  }
}

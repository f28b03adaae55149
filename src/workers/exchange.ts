// One link's life: items come in, and results, copies and files go back. A poll is parked at the sidecar all the
// while, and all else but files is sent by one loop, in the order in which it was read.
import { setTimeout as sleep } from 'node:timers/promises';
import { findFile, readFile } from '../actions/files.ts';
import { ApiError } from '../contract/errors.ts';
import type { HubEvent } from '../contract/event.ts';
import { isId } from '../contract/ids.ts';
import { type Collected, fileRoute, type LinkDelivery, linkLimits } from '../contract/schemas/worker-link.ts';
import { presentEvent } from '../live/present.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import { stampWaited } from '../store/queries/update-events.ts';
import { keepOwnIds, readChangesOf, readOwnEvents } from '../store/queries/workers.ts';
import type { WorkerStatus } from '../store/schema/workers.ts';
import { type Applying, applyItems, splitAtFiles } from './apply-items.ts';

/** The least time between two polls that bring nothing to store, so that a sidecar cannot make the hub spin. */
const idleGapMs = 50;
const maxFilesOwed = 1000;

type Parties = Omit<Applying, 'arrivedAt'>;

export class Exchange {
  readonly #parties: Parties;
  readonly #status: WorkerStatus;
  #arrived: { collected: Collected; at: number } | undefined;
  #failure: unknown;
  #changed = true;
  #head = 0;
  #wake = (): void => {};
  #idleAt = 0;
  /** The feed positions of copies that went back as results, and need not be sent again. */
  readonly #sent = new Set<number>();
  readonly #filesOwed = new Set<string>();
  #sendingFiles: Promise<void> = Promise.resolve();

  /** Keeps `status` up to date. */
  constructor(parties: Parties, status: WorkerStatus) {
    this.#parties = parties;
    this.#status = status;
  }

  /** Says that some of the worker's events may have changed, and perhaps how far the feed has come. */
  noteChange(head = 0): void {
    this.#head = Math.max(this.#head, head);
    this.#changed = true;
    this.#wake();
  }

  /** Runs until the link fails or is closed. */
  async run(): Promise<never> {
    this.#poll();
    for (;;) {
      if (this.#failure) throw this.#failure;
      const arrived = this.#arrived;
      this.#arrived = undefined;
      if (arrived) await this.#take(arrived.collected, arrived.at);
      if (this.#changed) await this.#sendChanges();
      if (this.#arrived || this.#changed || this.#failure) continue;
      await this.#woken();
    }
  }

  #woken(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  /** So that a large file on a slow network holds up no answer. */
  async #sendChangesDuring(work: Promise<unknown>): Promise<void> {
    let working = true;
    const end = (): void => {
      working = false;
      this.#wake();
    };
    work.then(end, end);
    while (working) await (this.#changed ? this.#sendChanges() : this.#woken());
  }

  #poll(): void {
    this.#parties.link.collect().then(
      (collected) => {
        this.#arrived = { collected, at: Date.now() };
        this.#heard(collected.queued);
        this.#wake();
      },
      (error: unknown) => {
        this.#failure = error;
        this.#wake();
      },
    );
  }

  #heard(queued: number): void {
    Object.assign(this.#status, { queued, lastSeenAt: Date.now() });
  }

  async #deliver(delivery: LinkDelivery): Promise<void> {
    this.#heard((await this.#parties.link.deliver(delivery)).queued);
  }

  #present(events: StoredEvent[]): HubEvent[] {
    const { hub, baseUrl } = this.#parties;
    return events.map((event) => presentEvent(hub, event, { baseUrl, now: Date.now() }));
  }

  async #pace(): Promise<void> {
    const leftMs = this.#idleAt + idleGapMs - performance.now();
    if (leftMs > 0) await sleep(leftMs);
    this.#idleAt = performance.now();
  }

  async #take({ items, waits, refresh, wanted }: Collected, arrivedAt: number): Promise<void> {
    if (items.length === 0) await this.#pace();
    // Polling before the commit tells the sidecar that the hub is there, and fetches the next batch meanwhile.
    this.#poll();
    for (const part of splitAtFiles(items)) {
      const applying = applyItems({ ...this.#parties, arrivedAt }, part);
      // Only here: a sidecar drops the change of an event whose result it has not had, and a file makes no event.
      if (part[0]?.route === fileRoute) await this.#sendChangesDuring(applying);
      const results = await applying;
      await this.#deliver({ results });
      for (const { status, body } of results) if (status === 201) this.#sent.add((body as HubEvent).change);
      if (results.every(({ setAside }) => setAside)) await this.#pace();
    }
    for (const id of wanted) if (isId(id, 'file')) this.#oweFile(id);
    const wantedEvents = wanted.filter((id) => !isId(id, 'file'));
    if (refresh.length || wantedEvents.length) await this.#sendAskedFor(refresh, wantedEvents);
    if (waits.length) await this.#stampWaits(waits);
  }

  async #stampWaits(waits: string[]): Promise<void> {
    const { hub, workerId } = this.#parties;
    const own = await keepOwnIds(hub.store.db, workerId, waits);
    if (own.length) await hub.store.writer.write((tx) => stampWaited(tx, own, Date.now()));
  }

  async #sendAskedFor(refresh: string[], wanted: string[]): Promise<void> {
    const { hub, workerId } = this.#parties;
    const changed = this.#present(await readOwnEvents(hub.store.db, workerId, refresh, { brief: true }));
    const whole = this.#present(await readOwnEvents(hub.store.db, workerId, wanted));
    const found = new Set([...changed, ...whole].map(({ id }) => id));
    await this.#deliver({ changed, whole, unknown: [...refresh, ...wanted].filter((id) => !found.has(id)) });
  }

  /** One page at a time, so that new items get their turn. */
  async #sendChanges(): Promise<void> {
    const { hub, workerId } = this.#parties;
    this.#changed = false;
    // Taken first: whatever the page then lacks lies past it, and the next search starts there.
    const head = Math.max(this.#head, this.#status.cursor);
    const page = await readChangesOf(hub.store.db, workerId, this.#status.cursor, linkLimits.batchItems);
    const changed = this.#present(page.filter(({ change }) => !this.#sent.delete(change)));
    if (changed.length) await this.#deliver({ changed });
    const last = page.at(-1)?.change ?? 0;
    if (page.length === linkLimits.batchItems) {
      this.#status.cursor = last;
      this.#changed = true;
    } else {
      this.#status.cursor = Math.max(head, last);
      this.#sent.clear();
    }
  }

  /** Files go beside the loop, so that a large one holds up no answer. A sidecar asks again for one that fails. */
  #oweFile(id: string): void {
    if (this.#filesOwed.has(id) || this.#filesOwed.size >= maxFilesOwed) return;
    const { hub, workerId } = this.#parties;
    this.#filesOwed.add(id);
    this.#sendingFiles = this.#sendingFiles
      .then(() => this.#sendFile(id))
      .catch((err: unknown) => hub.log.warn({ err, worker: workerId }, 'could not send a file to a worker'))
      .finally(() => this.#filesOwed.delete(id));
  }

  async #sendFile(id: string): Promise<void> {
    const { hub, workerId, link, signal } = this.#parties;
    if (signal.aborted || this.#failure) return;
    try {
      await link.sendFile(id, readFile(hub.store, await findFile(hub.store, id, workerId)));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'not_found')) throw error;
      await link.deliver({ unknown: [id] });
    }
  }
}

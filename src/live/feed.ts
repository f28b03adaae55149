// Each reader of the feed has its own cursor and pulls from the tables, so a slow one holds one page and delays nobody.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Change, ChangePage } from '../contract/inbox.ts';
import type { Hub } from '../hub.ts';
import { readChanges } from '../store/queries/feed.ts';
import { presentJudged, presentSession, type Viewpoint } from './present.ts';

const pageChanges = 100;
/** Under load a reader takes what gathered in this time, and not each commit by itself. */
const gatherMs = 20;

export class FeedReader {
  readonly #hub: Hub;
  readonly #viewpoint: Viewpoint;
  readonly #stopListening: () => void;
  #cursor: number;
  #moved = true;
  #caughtUpAt = 0;
  #wake = (): void => {};
  ended = false;

  constructor(hub: Hub, viewpoint: Viewpoint, cursor: number) {
    this.#hub = hub;
    this.#viewpoint = viewpoint;
    this.#cursor = cursor;
    this.#stopListening = hub.store.signals.on('changed', () => {
      this.#moved = true;
      this.#wake();
    });
  }

  /** The next changes as soon as there are any; none once the time is up or the reader has ended. */
  async next(timeoutMs: number): Promise<ChangePage> {
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      this.#wake();
    }, timeoutMs);
    try {
      do {
        const changes = this.#moved ? await this.#read() : [];
        if (changes.length) return { changes, cursor: this.#cursor };
        if (this.#moved || timedOut || this.ended) continue;
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      } while (!timedOut && !this.ended);
      return { changes: [], cursor: this.#cursor };
    } finally {
      clearTimeout(timer);
    }
  }

  end(): void {
    this.ended = true;
    this.#stopListening();
    this.#wake();
  }

  async #read(): Promise<Change[]> {
    await sleep(Math.max(0, this.#caughtUpAt + gatherMs - performance.now()));
    this.#moved = false;
    const hub = this.#hub;
    const { events, sessions, cursor } = await readChanges(hub.store.db, this.#cursor, pageChanges);
    this.#cursor = cursor;
    if (events.length + sessions.length >= pageChanges) this.#moved = true;
    else this.#caughtUpAt = performance.now();
    const viewpoint = { ...this.#viewpoint, now: Date.now() };
    return [
      ...events.map((event) => ({ change: event.change, event: presentJudged(hub, event, viewpoint, 'screen') })),
      ...sessions.map((session) => ({
        change: session.change,
        session: presentSession(session, hub.workers.describe(session.owner ?? '')),
      })),
    ].sort((one, other) => one.change - other.change);
  }
}

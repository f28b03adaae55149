import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../contract/errors.ts';
import type { Presenting } from '../live/present.ts';
import { refusalFor } from '../store/failures.ts';
import type { WorkerRow, WorkerStatus } from '../store/schema/workers.ts';
import { Exchange } from './exchange.ts';
import { Link, LinkError, versionProblem } from './link.ts';

/** A link that lasted this long was sound, and its end starts the back-off afresh. */
const soundMs = 1000;

/** Quick at first, for a sidecar that only restarts. A laptop that has long been shut is tried every few seconds. */
function retryMs(failures: number): number {
  return Math.min(50 * 2 ** failures, failures < 60 ? 1000 : 5000) * (0.75 + Math.random() / 4);
}

function describeFailure(error: unknown): string {
  if (error instanceof LinkError) return error.message;
  const known = error instanceof ApiError ? error : refusalFor(error);
  return `the hub could not store what it collected, and tries again: ${known?.message ?? "see the hub's log"}`;
}

/** Keeps a link to one worker open, whatever happens to it. Collectors share nothing but the store. */
export class Collector {
  readonly status: WorkerStatus;
  readonly startedAt = Date.now();
  /** Resolves once the first attempt to connect has ended, either way. */
  readonly tried: Promise<void>;
  readonly #hub: Presenting;
  readonly #worker: WorkerRow;
  readonly #onOnlineChange: () => void;
  readonly #stopping = new AbortController();
  readonly #running: Promise<void>;
  #markTried = (): void => {};
  #link: Link | undefined;
  #exchange: Exchange | undefined;

  constructor(hub: Presenting, worker: WorkerRow, onOnlineChange: () => void) {
    const { cursor, lastSeenAt, queued, version, compatible, problem } = worker;
    this.status = { cursor, online: false, lastSeenAt, queued, version, compatible, problem };
    this.#hub = hub;
    this.#worker = worker;
    this.#onOnlineChange = onOnlineChange;
    this.tried = new Promise((resolve) => {
      this.#markTried = resolve;
    });
    this.#running = this.#run();
  }

  /** Whether it was started for this ticket. */
  serves(worker: WorkerRow): boolean {
    return (['address', 'fingerprint', 'secret', 'baseUrl'] as const).every((key) => worker[key] === this.#worker[key]);
  }

  noteChange(head?: number): void {
    this.#exchange?.noteChange(head);
  }

  /** Resolves once nothing more of the worker's will be stored. */
  stop(): Promise<void> {
    this.#stopping.abort();
    this.#link?.close();
    return this.#running;
  }

  #setProblem(problem: string | null, err?: unknown): void {
    const { log } = this.#hub;
    const { online: wasOnline, problem: before } = this.status;
    const worker = this.#worker.name;
    Object.assign(this.status, { online: problem === null, problem });
    if (problem === null) log.info({ worker }, 'a worker is online');
    else if (!(err instanceof LinkError)) log.error({ worker, err }, "could not store a worker's requests");
    else if (problem !== before) log.info({ worker, problem }, 'a worker is offline');
    this.#markTried();
    if (wasOnline !== this.status.online) this.#onOnlineChange();
  }

  async #serve(link: Link): Promise<never> {
    const hub = this.#hub;
    const hello = await link.hello();
    const problem = versionProblem(hello);
    const { queued, version } = hello;
    Object.assign(this.status, { queued, version, compatible: !problem, lastSeenAt: Date.now() });
    if (problem) throw new LinkError(problem);

    const baseUrl = hub.config.publicUrl ?? this.#worker.baseUrl;
    await link.open(baseUrl);
    this.#setProblem(null);
    const parties = { hub, workerId: this.#worker.id, baseUrl, link, signal: this.#stopping.signal };
    this.#exchange = new Exchange(parties, this.status);
    return this.#exchange.run();
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    for (let failures = 0; !signal.aborted; failures++) {
      const startedAt = performance.now();
      this.#link = new Link(this.#worker);
      const error: unknown = await this.#serve(this.#link).catch((failure: unknown) => failure);
      this.#link.close();
      this.#exchange = undefined;
      if (signal.aborted) break;
      if (this.status.online && performance.now() - startedAt > soundMs) failures = 0;
      this.#setProblem(describeFailure(error), error);
      await sleep(retryMs(failures), undefined, { signal }).catch(() => {});
    }
    this.#markTried();
  }
}

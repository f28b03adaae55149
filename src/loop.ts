import type { Log } from './log.ts';

export interface Loop {
  /** Brings the next run forward, if it is due later than this. */
  wake(inMs?: number): void;
  /** Resolves once no run is under way. */
  stop(): Promise<void>;
}

const retryMs = 1000;
const longestSleepMs = 3_600_000;

/** Runs a task again and again, never two at once. It resolves to the milliseconds until it should run next. */
export function startLoop(log: Log, name: string, task: () => Promise<number>, firstInMs = 0): Loop {
  let timer: NodeJS.Timeout | undefined;
  let dueAt = Number.POSITIVE_INFINITY;
  let running: Promise<void> | undefined;
  let stopped = false;
  let failing = false;

  function arm(): void {
    clearTimeout(timer);
    if (!stopped && !running) timer = setTimeout(run, Math.min(Math.max(dueAt - performance.now(), 0), longestSleepMs));
  }

  async function attempt(): Promise<number> {
    try {
      const nextInMs = await task();
      failing = false;
      return nextInMs;
    } catch (err) {
      if (!failing) log.error({ err, task: name }, 'a background task failed, and is tried again every second');
      failing = true;
      return retryMs;
    }
  }

  function run(): void {
    dueAt = Number.POSITIVE_INFINITY;
    running = attempt().then((nextInMs) => {
      running = undefined;
      dueAt = Math.min(dueAt, performance.now() + nextInMs);
      arm();
    });
  }

  function wake(inMs = 0): void {
    const at = performance.now() + inMs;
    if (at >= dueAt) return;
    dueAt = at;
    arm();
  }

  wake(firstInMs);
  return {
    wake,
    async stop() {
      stopped = true;
      clearTimeout(timer);
      await running;
    },
  };
}

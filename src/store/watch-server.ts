// A database that goes silent closes no connection, and TCP takes many minutes to notice. So a connection of its own
// asks every second, and the hub gives up on all the others when that one gets no answer.
import { setTimeout as sleep } from 'node:timers/promises';
import type postgres from 'postgres';

const askEveryMs = { up: 1000, away: 250 };
const silenceMs = 4000;

interface Watcher {
  connect(): postgres.Sql;
  away(cause: unknown): void;
  /** If it throws, the database still counts as away. */
  back(): Promise<void>;
}

async function answered(work: Promise<unknown>, stopping: AbortSignal): Promise<void> {
  const done = new AbortController();
  const stop = (): void => done.abort();
  stopping.addEventListener('abort', stop);
  const silence = async (): Promise<never> => {
    // In steps, so that a stall of this process is not taken for the database's.
    for (let step = 0; step < 4; step++) await sleep(silenceMs / 4, undefined, { signal: done.signal });
    throw new Error(`no answer in ${silenceMs / 1000} s`);
  };
  await Promise.race([work, silence()]).finally(() => {
    stopping.removeEventListener('abort', stop);
    stop();
  });
}

/** Returns the function that stops watching. */
export function watchServer({ connect, away, back }: Watcher): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;

  async function watch(): Promise<void> {
    let client = connect();
    let up = true;
    while (await sleep(askEveryMs[up ? 'up' : 'away'], true, { signal }).catch(() => false)) {
      try {
        await answered(client`select 1`, signal);
        if (!up) await answered(back(), signal);
        up = true;
      } catch (cause) {
        if (signal.aborted) break;
        away(cause);
        up = false;
        void client.end({ timeout: 0 });
        client = connect();
      }
    }
    await client.end({ timeout: 0 });
  }

  const watching = watch();
  return () => {
    stopping.abort();
    return watching;
  };
}

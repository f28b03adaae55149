import { isTransient } from './client.ts';
import { pause } from './duration.ts';

interface Patience {
  everyMs: number;
  /** Asked before each repeat. By default it never does. */
  givesUp?(): boolean;
  /** Cuts a pause short. */
  signal?: AbortSignal;
  /** Called at the first failure. */
  onOutage?(error: Error): void;
}

/** Repeats a request for as long as the hub is away. A refusal, or the last failure, is thrown. */
export async function keepTrying<Result>(
  attempt: (hasFailed: boolean) => Promise<Result>,
  { everyMs, givesUp, signal, onOutage }: Patience,
): Promise<Result> {
  for (let hasFailed = false; ; hasFailed = true) {
    try {
      return await attempt(hasFailed);
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (!hasFailed) onOutage?.(error as Error);
      await pause(everyMs, signal);
      if (givesUp?.()) throw error;
    }
  }
}

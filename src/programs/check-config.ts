import { readConfig } from '../config.ts';
import { assertMarkedStore } from '../store/server-mark.ts';

/** Throws what `notify serve` would for these settings, and starts nothing. */
export function checkConfig(home: string, env: NodeJS.ProcessEnv): void {
  assertMarkedStore(readConfig(home, env));
}

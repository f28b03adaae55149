import { readConfig } from '../config.ts';

/** Throws what `notify serve` would for these settings, and starts nothing. */
export function checkConfig(home: string, env: NodeJS.ProcessEnv): void {
  readConfig(home, env);
}

import type { Core } from '../hub.ts';
import { startEmbeddedUpkeep } from './embedded-upkeep.ts';
import { startExpiry } from './expiry.ts';
import { startRetention } from './retention.ts';
import { startSearchIndex } from './search-index.ts';

export function startJobs(core: Core): { stop(): Promise<void> } {
  const loops = [startExpiry(core), startSearchIndex(core), startRetention(core)];
  if (core.store.kind === 'embedded') loops.push(startEmbeddedUpkeep(core));
  return {
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
    },
  };
}

import type { Core } from '../hub.ts';
import { type Loop, startLoop } from '../loop.ts';

export function startAbandonedUploads({ log }: Core): Loop {
  return startLoop(log, 'abandoned-uploads', async () => Number.POSITIVE_INFINITY);
}

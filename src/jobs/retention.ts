import type { Core } from '../hub.ts';
import { type Loop, startLoop } from '../loop.ts';

export function startRetention({ log }: Core): Loop {
  return startLoop(log, 'retention', async () => Number.POSITIVE_INFINITY);
}

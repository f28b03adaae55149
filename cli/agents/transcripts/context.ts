import { windowOf } from './prices.ts';
import type { Tally } from './tally.ts';

/** How full the context window is, rounded down. `knownWindow` is 0 when only the model can tell. */
export function contextPercent(tally: Tally, knownWindow: number, model = tally.model): number | undefined {
  const used = tally.contextTokens;
  if (!used) return undefined;
  const window = knownWindow >= used / 1.05 ? knownWindow : windowOf(model ?? '', used);
  return window && Math.min(100, Math.floor((100 * used) / window));
}

import { formatDuration } from '../duration.ts';
import type { Totals } from './transcripts/tally.ts';

export function formatUsd(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

/** Cache reads are left out: they count the same conversation again at every response. */
export function formatTokens({ tokens }: Totals): string {
  const count = tokens.input + tokens.cacheWrite5m + tokens.cacheWrite1h + tokens.output;
  if (count < 1000) return String(count);
  if (count < 9950) return `${Number((count / 1000).toFixed(1))}k`;
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${Number((count / 1e6).toFixed(1))}M`;
}

export function costLine(totals: Totals): string {
  const price = totals.usd === null ? [] : [formatUsd(totals.usd)];
  return ['Claude Code', ...price, `${formatTokens(totals)} tokens`, formatDuration(totals.durationMs)].join(' · ');
}

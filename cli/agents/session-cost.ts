import { fitsBytes, limits } from '../../src/contract/limits.ts';
import { formatDuration } from '../duration.ts';
import { oneLine } from '../output.ts';
import { maskSecrets } from './mask-secrets.ts';
import { type AgentSettings, readSettings } from './settings.ts';
import { readTally } from './transcripts/cache.ts';
import { findTranscript } from './transcripts/locate.ts';
import type { Tally, Totals } from './transcripts/tally.ts';

export interface SessionCost {
  /** The cost line. */
  cost?: string;
  title?: string;
  /** The agent's last message, only where the owner turned sharing on. */
  shared?: string;
}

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

export function titleFrom(text: unknown): string | undefined {
  return (typeof text === 'string' && oneLine(text.toWellFormed(), limits.titleChars)) || undefined;
}

/** An agent's text, masked and cut to what one message may hold. */
export function shareable(text: unknown): string | undefined {
  if (typeof text !== 'string' || !text.trim()) return undefined;
  const masked = maskSecrets(text);
  if (fitsBytes(masked, limits.messageBytes)) return masked;
  const { read } = new TextEncoder().encodeInto(masked, new Uint8Array(limits.messageBytes - 3));
  return `${masked.slice(0, read)}…`;
}

export function describeTally(tally: Tally, { prices, share }: AgentSettings): SessionCost {
  return {
    cost: tally.model === undefined ? undefined : costLine(tally.totals(prices)),
    title: titleFrom(tally.title),
    shared: share ? shareable(tally.lastMessage()) : undefined,
  };
}

/** What a session's transcript adds to an event. A missing or damaged one adds nothing, and never fails the event. */
export function sessionCost(sessionId: string | undefined): SessionCost {
  try {
    const transcript = sessionId && findTranscript(sessionId);
    if (!transcript) return {};
    const settings = readSettings(() => {});
    return describeTally(readTally(transcript), settings);
  } catch {
    return {};
  }
}

import { fitsBytes, limits } from '../../src/contract/limits.ts';
import { oneLine } from '../format.ts';
import { costLine } from './cost-line.ts';
import { maskSecrets } from './mask-secrets.ts';
import { type AgentSettings, readSettings } from './settings.ts';
import { readTally } from './transcripts/cache.ts';
import { findTranscript } from './transcripts/locate.ts';
import type { Tally } from './transcripts/tally.ts';
import { isText } from './untyped.ts';

export interface TranscriptFacts {
  /** The cost line. */
  cost?: string;
  title?: string;
  /** The agent's last message, only where the owner turned sharing on. */
  shared?: string;
}

export function titleFrom(text: unknown): string | undefined {
  return (typeof text === 'string' && oneLine(text.toWellFormed(), limits.titleChars)) || undefined;
}

/** An agent's text, masked and cut to what one message may hold. */
export function shareable(text: unknown): string | undefined {
  if (!isText(text)) return undefined;
  const masked = maskSecrets(text);
  if (fitsBytes(masked, limits.messageBytes)) return masked;
  const { read } = new TextEncoder().encodeInto(masked, new Uint8Array(limits.messageBytes - 3));
  return `${masked.slice(0, read)}…`;
}

export function describeTally(tally: Tally, { prices, share }: AgentSettings): TranscriptFacts {
  return {
    cost: tally.model === undefined ? undefined : costLine(tally.totals(prices)),
    title: titleFrom(tally.title),
    shared: share ? shareable(tally.lastMessage()) : undefined,
  };
}

/** What a session's transcript adds to an event. A missing or damaged one adds nothing, and never fails the event. */
export function transcriptFacts(sessionId: string): TranscriptFacts {
  try {
    const transcript = findTranscript(sessionId);
    if (!transcript) return {};
    const settings = readSettings(() => {});
    return describeTally(readTally(transcript), settings);
  } catch {
    return {};
  }
}

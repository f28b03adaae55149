import { Timer } from 'lucide-preact';
import type { VNode } from 'preact';
import { coarseNow, now } from '../data/clock.ts';
import { agoWords, clockWords, countdownWords } from './time-words.ts';

export function Ago({ at }: { at: string }): VNode {
  return <time dateTime={at}>{agoWords(at, coarseNow.value)}</time>;
}

export function Clock({ at }: { at: string }): VNode {
  return <time dateTime={at}>{clockWords(at, coarseNow.value)}</time>;
}

export function Countdown({ until }: { until: string }): VNode {
  const leftMs = Date.parse(until) - now.value;
  return (
    <span class="tag countdown" role="timer" data-tone={leftMs < 60_000 ? 'danger' : 'neutral'}>
      <Timer size={13} />
      {countdownWords(leftMs)}
    </span>
  );
}

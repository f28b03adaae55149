import { usageError } from './command.ts';

const unitSeconds = { d: 86_400, h: 3600, m: 60, s: 1 } as const;

/** Seconds from `90`, `90s`, `15m`, `2h` or `1d`. `name` is the flag or variable, for the error. */
export function parseDuration(name: string, text: string): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?) ?([smhd])?$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = Number(amount) * unitSeconds[unit as keyof typeof unitSeconds];
  if (Number.isFinite(seconds)) return seconds;
  throw usageError(`${name} must be seconds, or a duration such as 90s, 15m, 2h or 1d, not "${text}".`);
}

/** The two largest units, as in `8m 38s` or `2h`. */
export function formatDuration(ms: number): string {
  let left = Math.max(0, Math.round(ms / 1000));
  const parts: string[] = [];
  for (const [unit, seconds] of Object.entries(unitSeconds)) {
    const amount = Math.floor(left / seconds);
    left %= seconds;
    if (amount || parts.length) parts.push(amount ? `${amount}${unit}` : '');
  }
  return parts.slice(0, 2).join(' ').trim() || '0s';
}

/** Resolves after the time, or as soon as the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : Math.max(0, ms));
    signal?.addEventListener('abort', end);
  });
}

const minuteMs = 60_000;
const hourMs = 60 * minuteMs;
const dayMs = 24 * hourMs;

/** As in `45s`, `12m`, `3h` and `2d`. */
function spanWords(ms: number): string {
  if (ms < minuteMs) return `${Math.max(0, Math.floor(ms / 1000))}s`;
  if (ms < hourMs) return `${Math.floor(ms / minuteMs)}m`;
  return ms < dayMs ? `${Math.floor(ms / hourMs)}h` : `${Math.floor(ms / dayMs)}d`;
}

export function agoWords(at: string, nowMs: number): string {
  const ms = nowMs - Date.parse(at);
  return ms < minuteMs ? 'just now' : `${spanWords(ms)} ago`;
}

/** Seconds show only in the last ten minutes, where they matter. */
export function countdownWords(leftMs: number): string {
  if (leftMs <= 0) return 'Time is up';
  const seconds = Math.ceil(leftMs / 1000);
  if (seconds < 600) return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')} left`;
  const minutes = Math.floor((leftMs % hourMs) / minuteMs);
  return `${spanWords(leftMs)}${leftMs >= hourMs && leftMs < dayMs && minutes ? ` ${minutes}m` : ''} left`;
}

// Making a formatter is slow, and the first screen needs none.
let timeFormat: Intl.DateTimeFormat | undefined;
let dateFormat: Intl.DateTimeFormat | undefined;

/** The time of day, with the date unless that is today. */
export function clockWords(at: string, nowMs: number): string {
  const date = new Date(at);
  timeFormat ??= new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
  if (date.toDateString() === new Date(nowMs).toDateString()) return timeFormat.format(date);
  dateFormat ??= new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
  return `${dateFormat.format(date)}, ${timeFormat.format(date)}`;
}

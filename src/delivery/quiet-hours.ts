// Quiet hours are read off the wall clock, never computed from an offset, so a daylight-saving change needs no rule.
import type { QuietHours } from '../contract/policy.ts';

const minuteMs = 60_000;
const dayMinutes = 1440;
/** Clocks change by at least half an hour, and only on a quarter of an hour UTC. */
const stepMinutes = 15;

const clocks = new Map<string | undefined, Intl.DateTimeFormat>();

function minutesOf(time: string): number {
  return Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5));
}

function minutesLeft({ from, to }: QuietHours, timeZone: string | undefined, minute: number): number {
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' });
  clocks.set(timeZone, clock);
  const sinceStart = (time: string): number => (minutesOf(time) - minutesOf(from) + dayMinutes) % dayMinutes;
  return Math.max(0, sinceStart(to) - sinceStart(clock.format(minute * minuteMs)));
}

function findEnd(hours: QuietHours, timeZone: string | undefined, start: number): number | undefined {
  let minute = start;
  for (let left = minutesLeft(hours, timeZone, minute); left > 0; left = minutesLeft(hours, timeZone, minute)) {
    minute += Math.min(left, stepMinutes - (minute % stepMinutes));
  }
  return minute === start ? undefined : minute * minuteMs;
}

/** Every publish asks, and the answer holds for a minute. */
let last: { question: string; end: number | undefined } | undefined;

/** When the quiet hours that are in force now end. Without a time zone, the hub's own applies. */
export function quietUntil(hours: QuietHours, timeZone: string | undefined, now: number): number | undefined {
  const minute = Math.floor(now / minuteMs);
  const question = `${hours.from} ${hours.to} ${timeZone} ${minute}`;
  if (last?.question !== question) last = { question, end: findEnd(hours, timeZone, minute) };
  return last.end;
}

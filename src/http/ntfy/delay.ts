import type { ParsedResult } from 'chrono-node/en';
import { NtfyRefusal } from './refusal.ts';

const shortestSeconds = 10;
const longestSeconds = 3 * 86_400;
const longestText = 100;

function offsetMinutes(timeZone: string | undefined, now: number): number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(now)) ?? [];
  return (sign === '-' ? -1 : 1) * (60 * Number(hours) + Number(minutes));
}

async function readTime(text: string, now: number, timeZone: string | undefined): Promise<number | undefined> {
  // A small number is a duration without its unit more likely than a day in 1970.
  if (/^\d+$/.test(text)) return Number(text) * 1000 > now ? Number(text) * 1000 : undefined;
  if (text.length > longestText) return undefined;
  const { parse } = await import('chrono-node/en');
  const timezone = offsetMinutes(timeZone, now);
  // chrono finds dates inside prose, so only a match of the whole text counts.
  const whole = (phrase: string): ParsedResult | undefined =>
    parse(phrase, { instant: new Date(now), timezone }, { forwardDate: true }).find((found) => found.text === phrase);
  const time = (whole(`in ${text}`) ?? whole(text))?.start;
  if (!time) return undefined;
  const at = time.date().getTime();
  // chrono takes a fixed offset, and the clocks may change before a time of day comes.
  const onWallClock = time.isCertain('hour') && !time.isCertain('timezoneOffset');
  return onWallClock ? at + (timezone - offsetMinutes(timeZone, at)) * 60_000 : at;
}

/** Seconds from now, for a Unix time, a duration or an English phrase. A time of day is the owner's. */
export async function readDelay(text: string, now: number, timeZone: string | undefined): Promise<number> {
  const seconds = (((await readTime(text, now, timeZone)) ?? Number.NaN) - now) / 1000;
  if (Number.isNaN(seconds)) {
    throw new NtfyRefusal(
      'delayUnreadable',
      'delay: give a future Unix time, or write it as in 30m or "tomorrow, 10am"',
    );
  }
  if (seconds < shortestSeconds) throw new NtfyRefusal('delayTooShort', 'delay: must be at least 10 seconds');
  if (seconds > longestSeconds) throw new NtfyRefusal('delayTooLong', 'delay: must be at most 3 days');
  return seconds;
}

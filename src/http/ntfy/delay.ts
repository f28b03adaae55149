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
  const reference = { instant: new Date(now), timezone: offsetMinutes(timeZone, now) };
  // chrono finds dates inside prose, so only a match of the whole text counts.
  const whole = (phrase: string): number | undefined =>
    parse(phrase, reference, { forwardDate: true })
      .find((found) => found.text === phrase)
      ?.date()
      .getTime();
  return whole(`in ${text}`) ?? whole(text);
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

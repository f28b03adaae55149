import { expect, test } from 'vitest';
import { readDelay } from '../../src/http/ntfy/delay.ts';

const dayBeforeSummerTime = Date.parse('2027-03-27T12:00:00Z');

test.each([
  ['6pm', '2027-03-27T17:00:00Z'],
  ['tomorrow, 10am', '2027-03-28T08:00:00Z'],
  ['24h', '2027-03-28T12:00:00Z'],
  ['1 day', '2027-03-28T12:00:00Z'],
  ['2027-03-28T10:00:00Z', '2027-03-28T10:00:00Z'],
])('in Paris, as the clocks are about to change, "%s" is %s', async (text, time) => {
  expect(await readDelay(text, dayBeforeSummerTime, 'Europe/Paris')).toBe(
    (Date.parse(time) - dayBeforeSummerTime) / 1000,
  );
});

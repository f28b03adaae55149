import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../../cli/duration.ts';
import { oneLine, terminalSafe } from '../../../cli/format.ts';
import { createBellDetector } from '../../../cli/run/bell.ts';
import { nameOf } from '../../../cli/run/reporter.ts';
import { isLateTap } from '../../../cli/send/action-waiter.ts';
import { parseActions } from '../../../cli/send/actions.ts';
import { seeded } from '../../support/fuzz.ts';

describe('durations', () => {
  test.each([
    ['90', 90],
    ['90s', 90],
    ['15m', 900],
    ['1.5H', 5400],
    ['1d', 86_400],
    [' 0.5 ', 0.5],
  ])('%s is %d seconds', (text, seconds) => {
    expect(parseDuration('--ttl', text)).toBe(seconds);
  });

  test.each(['', 'soon', '-5', '500ms', '1,5m', '1e3'])('%j is refused by name', (text) => {
    expect(() => parseDuration('--ttl', text)).toThrow(/--ttl must be seconds/);
  });

  test('any text is a real number of seconds, or is refused by name', () => {
    const piece = fc.oneof(fc.constantFrom(...'019.- smhdD', '9'.repeat(400)), fc.string({ maxLength: 2 }));
    const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      let seconds: number;
      try {
        seconds = parseDuration('--ttl', pieces.join(''));
      } catch (error) {
        expect(error.message).toMatch(/^--ttl must be seconds/);
        return;
      }
      expect(Number.isFinite(seconds) && seconds >= 0).toBe(true);
    });
    fc.assert(property, seeded(1000));
  });

  test.each([
    [0, '0s'],
    [518_000, '8m 38s'],
    [3_605_000, '1h'],
    [90_000_000, '1d 1h'],
  ])('%d ms reads %s', (ms, text) => {
    expect(formatDuration(ms)).toBe(text);
  });
});

test('terminal-safe text keeps lines, tabs and emoji, and nothing that a terminal acts on', () => {
  expect(terminalSafe('a\r\n\tb 👩‍💻\x1b[2J\x9b\r\u202e')).toBe('a\n\tb 👩‍💻\ufffd[2J\ufffd\ufffd\ufffd');
});

test('a shortened line never splits a character', () => {
  expect(oneLine('🚀'.repeat(3), 3)).toBe('🚀🚀🚀');
  expect(oneLine('🚀'.repeat(9), 3)).toBe('🚀🚀…');
});

test.each([
  [['ready\x07'], true],
  [['\x1b]0;title\x07'], false],
  [['\x1b', ']0;ti', 'tle\x07'], false],
  [['\x1b]0;title\x07\x07'], true],
  [['\x1b]8;;https://example.com\x1b\\link', '\x07'], true],
  [['\x1b[1mbold'], false],
])('the output %j rings the bell: %s', (chunks, expected) => {
  const rings = createBellDetector();
  expect(chunks.map((chunk) => rings(Buffer.from(chunk))).includes(true)).toBe(expected);
});

test("a run's name leaves out arguments that may be secrets", () => {
  expect(nameOf(['/usr/bin/npm', 'test', '--token=abc'])).toBe('npm test');
  expect(nameOf(['mysql', '-pS3cret'])).toBe('mysql');
});

test('an action splits at its first ::, so that a command may hold more', () => {
  expect(parseActions(['Test :: cargo test api::auth'])).toEqual([{ label: 'Test', command: 'cargo test api::auth' }]);
});

test('a tap is late after a sleep, and not for a wrong clock or an outage alone', () => {
  const [now, hourAgo] = [7_200_000, 3_600_000];
  expect(isLateTap(hourAgo, hourAgo, now)).toBe(true);
  expect(isLateTap(hourAgo, now - 20_000, now)).toBe(false);
  expect(isLateTap(now - 500, hourAgo, now)).toBe(false);
});

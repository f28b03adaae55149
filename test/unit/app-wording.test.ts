import { expect, test } from 'vitest';
import { diffRuns, revealHidden } from '../../web/conversation/detail-text.ts';
import { receiptSteps, receiptSummary } from '../../web/conversation/receipt-words.ts';
import { linesOf } from '../../web/data/event-rules.ts';
import { countdownWords } from '../../web/ui/time-words.ts';
import { shownAsk, shownEvent } from '../support/shown-events.ts';

test('a receipt tells each step in order, with its reason', () => {
  const deliveries = [
    { channel: 'webpush', device: 'Laptop', status: 'failed', reason: 'the push service answered 403' },
    { channel: 'home-assistant', device: 'Pixel', status: 'held', reason: 'quiet hours' },
    { channel: 'webpush', device: 'Pixel', status: 'shown' },
  ];
  const pending = shownAsk({ receipt: { deliveries } });
  expect(receiptSummary(pending)).toBe('Shown on Pixel, 1 failed');

  const answered = {
    ...pending,
    state: 'answered',
    answer: { choice: 0 },
    receipt: { deliveries, answeredBy: 'Pixel' },
  };
  expect(receiptSummary(answered)).toBe('Answered, not yet collected');
  expect(receiptSteps(answered).map(({ text, reason }) => [text, reason].filter(Boolean).join(': '))).toEqual([
    'Stored',
    'Failed for Laptop (Web Push): the push service answered 403',
    'Held for Pixel (Home Assistant): quiet hours',
    'Shown on Pixel (Web Push)',
    'Answered on Pixel',
    'Not yet collected by the agent',
  ]);
});

test('an event that reached no device does not claim to have', () => {
  expect(receiptSummary(shownEvent())).toBe('Stored, not pushed');
});

test.each([
  [0, 'Time is up'],
  [1, '0:01 left'],
  [179_500, '3:00 left'],
  [45 * 60_000, '45m left'],
  [90 * 60_000, '1h 30m left'],
  [49 * 3_600_000, '2d left'],
])('%i ms reads "%s"', (ms, words) => {
  expect(countdownWords(ms)).toBe(words);
});

test("a row leads with the question or the title, and never with an agent's name", () => {
  expect(linesOf(shownAsk({ title: 'Release', message: 'Ship\nit?' }))).toEqual({
    headline: 'Ship it?',
    rest: 'Release',
  });
  expect(linesOf(shownEvent({ title: 'Built', message: 'All green' }))).toEqual({
    headline: 'Built',
    rest: 'All green',
  });
  expect(linesOf(shownEvent({ title: 'Codex', message: 'Done', session: { agent: 'Codex' } })).headline).toBe('Done');
});

test('a diff keeps every character, in runs of one kind', () => {
  expect(diffRuns('@@ a\n keep\n-one\n-two\n+three')).toEqual([
    { kind: 'hunk', text: '@@ a\n' },
    { kind: 'context', text: ' keep\n' },
    { kind: 'removed', text: '-one\n-two\n' },
    { kind: 'added', text: '+three' },
  ]);
});

test('a diff names its one file once, and any other opening stays as it is', () => {
  const file = { kind: 'file', text: 'a.ts\n' };
  const hunk = { kind: 'hunk', text: '@@\n' };
  expect(diffRuns('--- a.ts\n+++ a.ts\n@@\n--- x')).toEqual([file, hunk, { kind: 'removed', text: '--- x' }]);
  expect(diffRuns('+++ a.ts\n@@\n')).toEqual([file, hunk]);
  expect(diffRuns('--- a.ts\n+++ b.ts\n@@\n').map(({ text }) => text)).toEqual(['--- a.ts\n', '+++ b.ts\n', '@@\n']);
});

test('characters that would hide part of a command are spelled out, and line ends are not', () => {
  expect(revealHidden('a\u202eb\rc\u001b[2K\r\n\td')).toBe('a‹U+202E›b‹U+000D›c‹U+001B›[2K\r\n\td');
});

test('a row drops the marks of Markdown, and leaves plain text as it is', () => {
  const message = '## Replica\nOn **17.2**, see `a**b**` in src/**/x/**';
  expect(linesOf(shownEvent({ title: 'Up', message, markdown: true })).rest).toBe(
    'Replica On 17.2, see a**b** in src/**/x/**',
  );
  expect(linesOf(shownEvent({ title: 'Up', message: '2**3**4' })).rest).toBe('2**3**4');
});

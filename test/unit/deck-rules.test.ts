import { describe, expect, test } from 'vitest';
import { admit, age, dockFor, inOrder, isSettled } from '../../web/deck/deck-rules.ts';
import { backgroundReport, badgeText, countWords, trayRows } from '../../web/deck/tray-rules.ts';
import { noon, shownAsk, shownEvent, shownSession } from '../support/shown-events.ts';

const ids = (list) => list.map(({ id }) => id);

describe('the deck', () => {
  test('what needs you leads, oldest first, and the rest follow, newest first', () => {
    const [note, ask, later, second] = [shownEvent(), shownAsk(), shownEvent(), shownAsk()];
    expect(ids(inOrder(admit([], [note, ask, later, second], noon, false)))).toEqual(ids([ask, second, later, note]));
  });

  test('a toast lives four seconds, unless it needs you', () => {
    const ask = shownAsk();
    const deck = admit([], [shownEvent(), ask], noon, false);
    expect(age(deck, 3999)).toHaveLength(2);
    expect(ids(age(age(deck, 3999), 1))).toEqual([ask.id]);
    expect(ids(age(deck, 86_400_000))).toEqual([ask.id]);
  });

  test('quiet mode lets through only what needs you', () => {
    const ask = shownAsk();
    expect(ids(admit([], [shownEvent(), ask], noon, true))).toEqual([ask.id]);
  });

  test('what is already dealt with, or that the policy skips, is no toast', () => {
    const events = [{ seenAt: 'x' }, { clearedAt: 'x' }, { closedAt: 'x' }, { verdict: { action: 'skip' } }];
    expect(admit([], events.map(shownAsk), noon, false)).toEqual([]);
  });

  test('of what the policy holds, only what needs you waits for the end of the hold', () => {
    const verdict = { action: 'hold', until: new Date(noon + 30_000).toISOString() };
    const deck = admit([], [shownEvent({ verdict }), shownAsk({ verdict })], noon, false);
    expect(deck).toMatchObject([{ pinned: true, notBeforeMs: noon + 30_000 }]);
  });

  test('a backlog is one summary, however many batches bring it', () => {
    const first = admit([], [shownEvent(), shownEvent()], noon + 60_000, false);
    const deck = admit(first, [shownEvent()], noon + 60_000, false);
    expect(deck).toMatchObject([{ pinned: false, backlog: { count: 3, needing: [] } }]);
    expect(age(deck, 8000)).toEqual([]);
  });

  test('a summary stays for as long as any of its events needs you', () => {
    const asks = [shownAsk(), shownAsk()];
    const deck = admit(admit([], asks, noon + 60_000, false), [shownEvent()], noon + 60_000, false);
    const [summary] = age(deck, 86_400_000);
    expect(summary.backlog).toEqual({ count: 3, needing: ids(asks) });
    expect(isSettled(summary, (id) => ({ needsYou: id === asks[1].id }))).toBe(false);
    expect(isSettled(summary, () => ({ needsYou: false }))).toBe(true);
  });

  test('a toast goes when its event is handled anywhere', () => {
    const [ask, note] = [shownAsk(), shownEvent()];
    const [pinned, passing] = admit([], [ask, note], noon, false);
    expect([isSettled(pinned, () => ask), isSettled(passing, () => note)]).toEqual([false, false]);
    expect(isSettled(pinned, () => ({ ...ask, needsYou: false }))).toBe(true);
    expect(isSettled(passing, () => ({ ...note, seenAt: 'x' }))).toBe(true);
    expect(isSettled(passing, () => ({ ...note, clearedAt: 'x' }))).toBe(true);
  });

  const places = { bottom: { left: 900, top: 500, bottom: 800 }, top: { left: 900, top: 50, bottom: 350 } };
  const at = (top, bottom, right = 1100) => ({ top, bottom, right });
  test.each([
    ['nothing in the way', undefined, undefined, 'bottom'],
    ['a field to its left', at(600, 640, 800), undefined, 'bottom'],
    ['a field under it', at(600, 640), undefined, 'top'],
    ['buttons under it', undefined, at(740, 800), 'top'],
    ['a field above and buttons below', at(100, 140), at(740, 800), 'bottom'],
    ['a field under both corners', at(100, 700), undefined, 'chip'],
  ])('with %s', (_, field, buttons, dock) => {
    expect(dockFor(places, field, buttons)).toBe(dock);
  });
});

describe('the tray', () => {
  test.each([
    [2, 9, '2 need you · 9 earlier'],
    [1, 0, '1 needs you'],
    [0, 9, '9 unread'],
    [0, 0, 'All caught up'],
  ])('%i and %i read "%s"', (needsYou, unread, words) => {
    expect(countWords({ needsYou, unread })).toBe(words);
  });

  test('the badge stops at 99', () => {
    expect([99, 100].map(badgeText)).toEqual(['99', '99+']);
  });

  test('rows are what needs you, then groups, and a collapsed group keeps only its heading', () => {
    const ask = shownAsk();
    const [a, b] = [{ id: 'a' }, { id: 'b' }];
    const activity = [shownEvent({ session: b }), shownEvent({ session: a }), shownEvent(), shownEvent({ session: b })];
    const keys = trayRows([ask], activity, new Set(['session a'])).map(({ key }) => key);
    const [first, , loose, second] = ids(activity);
    expect(keys).toEqual(['needs', ask.id, 'session b', first, second, 'session a', 'project ', loose]);
  });

  test('a background session has one row, led by its pending decision, and routine work is only counted', () => {
    const background = true;
    const sessions = [
      shownSession('asks', { background, state: 'blocked' }),
      shownSession('done', { background, state: 'finished' }),
      shownSession('old', { background, state: 'finished', stateAt: '2026-03-08T12:00:00Z' }),
      shownSession('busy', { background }),
      shownSession('moved'),
    ];
    const failure = (session) => shownEvent({ level: 'critical', needsYou: true, session });
    const needing = [
      shownAsk({ session: { id: 'asks' } }),
      failure({ id: 'asks' }),
      failure({ id: 'moved', background }),
      failure({ id: 'gone', background }),
    ];
    expect(backgroundReport(needing, sessions, noon)).toMatchObject({
      rows: [
        { sessionId: 'asks', word: 'Needs input' },
        { sessionId: 'gone', word: 'Failed' },
      ],
      completedToday: 1,
      running: 1,
    });
  });
});

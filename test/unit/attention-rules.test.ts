import { expect, test } from 'vitest';
import { canBeSeen, clearsAtGlance, isBlocking, isClearable } from '../../web/data/event-rules.ts';
import { attentionQueue } from '../../web/inbox/attention-queue.ts';
import { byProject, isSilent } from '../../web/inbox/session-rules.ts';
import { noon, shownAsk, shownEvent, shownSession } from '../support/shown-events.ts';

const buttons = (waiting) => shownEvent({ options: ['Roll back'], receipt: { waiting } });

test.each([
  ['news', shownEvent(), { glance: true, engage: true, clear: true, blocks: false }],
  ['a failure', shownEvent({ needsYou: true }), { glance: false, engage: true, clear: false, blocks: false }],
  [
    'a blocked state',
    shownEvent({ needsYou: true, code: 'session.blocked' }),
    { glance: false, engage: true, clear: false, blocks: true },
  ],
  ['a pending decision', shownAsk(), { glance: false, engage: false, clear: false, blocks: true }],
  [
    'a missed decision',
    shownAsk({ state: 'expired', needsYou: false }),
    { glance: false, engage: true, clear: false, blocks: false },
  ],
  ['live buttons', buttons(true), { glance: true, engage: true, clear: false, blocks: false }],
  ['buttons that nothing waits for', buttons(false), { glance: true, engage: true, clear: true, blocks: false }],
])('what it takes to be rid of %s', (_, event, expected) => {
  expect({
    glance: clearsAtGlance(event),
    engage: canBeSeen(event),
    clear: isClearable(event),
    blocks: isBlocking(event),
  }).toEqual(expected);
});

test('the queue is decisions, other needs, Missed, then finished sessions, each place once', () => {
  const failure = () => shownEvent({ needsYou: true, session: { id: 'failed' } });
  const missed = shownAsk({ state: 'expired', needsYou: false });
  const events = [missed, failure(), failure(), shownEvent()];
  const [loose, older, newer] = [shownEvent({ needsYou: true }), shownAsk(), shownAsk()];
  const all = [...events, loose, older, newer].reverse();
  const sessions = [shownSession('done', { attention: 'finished' }), shownSession('quiet')];

  const rest = [{ session: 'failed' }, { event: loose }, { event: missed }, { session: 'done' }];
  expect(attentionQueue(all, sessions, new Set(), noon)).toEqual([{ event: older }, { event: newer }, ...rest]);
  expect(attentionQueue(all, sessions, new Set([older.id, newer.id]), noon)).toEqual(rest);
});

test('a snoozed decision comes after the others until its snooze ends', () => {
  const [snoozed, other] = [shownAsk({ snoozedUntil: new Date(noon + 1).toISOString() }), shownAsk()];
  const queueAt = (nowMs) => attentionQueue([other, snoozed], [], new Set(), nowMs).map(({ event }) => event);
  expect(queueAt(noon)).toEqual([other, snoozed]);
  expect(queueAt(noon + 1)).toEqual([snoozed, other]);
});

test('a session has no news after 30 minutes unless it has ended, or at once on an offline worker', () => {
  const later = noon + 30 * 60_000;
  expect(isSilent(shownSession('a'), later - 1)).toBe(false);
  expect(isSilent(shownSession('a'), later)).toBe(true);
  expect(isSilent(shownSession('a', { state: 'finished' }), later)).toBe(false);
  expect(isSilent(shownSession('a', { worker: { online: false } }), noon)).toBe(true);
});

test('projects are in the order of their names, with the nameless last', () => {
  const sessions = [undefined, 'web', 'API', 'web'].map((project, index) => shownSession(`${index}`, { project }));
  expect(byProject(sessions).map((group) => [group.project, group.sessions.length])).toEqual([
    ['API', 1],
    ['web', 2],
    [undefined, 1],
  ]);
});

import { describe, expect, it } from 'vitest';
import { draftEvent } from '../../src/actions/draft-event.ts';
import { defaultPolicy } from '../../src/contract/policy.ts';
import { judgeDelivery, judgeForScreen } from '../../src/delivery/policy.ts';
import { quietUntil } from '../../src/delivery/quiet-hours.ts';
import { backoffMs } from '../../src/delivery/settle.ts';

const now = Date.parse('2027-06-01T23:00:00Z');
const ago = (seconds: number) => now - seconds * 1000;

function build({ event = {}, stored = {}, policy = {}, row = {}, destination = {}, presences = [], burst = [], twin }) {
  const untouched = { snoozedUntil: null, closedAt: null, answer: null, seenAt: null, clearedBy: null };
  const draft = draftEvent('agent', { kind: 'send', message: 'Hi', session: { id: 's' }, ...event }, { now });
  const fresh = { name: 'Phone', status: 'queued', attempts: 0, pushes: 0, triedAt: null, heldBy: null, dueAt: now };
  const delivery = {
    event: { ...draft, key: draft.key ?? null, ...untouched, ...stored },
    row: { ...fresh, ...row },
    destination: { name: 'Phone', channel: 'webpush', takes: 'everything', deadAt: null, ...destination },
    burst,
    twin: twin && { leads: true, ...twin, row: { ...fresh, ...twin.row } },
  };
  return [delivery, { policy: { ...defaultPolicy, ...policy }, timeZone: 'UTC', presences, now }];
}

/** As in `send`, `skip fold` and `hold presence 20`, where the number is seconds. */
function brief({ action, rule, until }) {
  return [action, rule, until && (until - now) / 1000].filter(Boolean).join(' ');
}

const ask = { kind: 'ask', options: ['Yes', 'No'], timeoutSeconds: 86_400 };
const critical = { level: 'critical' };
const background = { session: { id: 's', background: true } };
const alert = { automatic: true, code: 'monitor.error' };
const turn = (turnMs) => ({ automatic: true, code: 'session.finished', params: { turnMs } });
const night = { quietHours: { from: '22:00', to: '07:00', exceptCritical: true } };
const looking = (view = {}) => [{ sessionId: null, eventId: null, until: now + 30_000, ...view }];
const sends = (count: number) => Array.from({ length: count }, () => ago(15));
const pushed = (seconds: number, pushes = 1) => ({
  status: 'accepted',
  pushes,
  sentAt: ago(seconds),
  triedAt: ago(seconds),
});
const speaker = { channel: 'speech' };
const phone = (sentThatDay: number, acceptedAt = now) => ({ channel: 'home-assistant', sentThatDay, acceptedAt });

describe('the policy', () => {
  it.each([
    ['a send, by default', {}, 'send'],
    ['an ask, by default', { event: ask }, 'send'],
    ['an answered ask', { event: ask, stored: { state: 'answered' } }, 'skip'],
    ['an ask past its deadline', { event: ask, stored: { expiresAt: now } }, 'skip'],
    ['a send past its ttl', { stored: { expiresAt: now } }, 'skip'],
    ['a withdrawn send', { stored: { clearedBy: 'agent' } }, 'skip'],
    ['a replaced send', { stored: { clearedBy: 'replacement', seenAt: now } }, 'send'],
    ['a send that its agent acknowledged', { stored: { seenAt: now } }, 'send'],
    ['a send seen while it waited', { stored: { seenAt: now }, row: { heldBy: 'presence' } }, 'skip'],
    ['an alert that was seen', { event: alert, stored: { seenAt: now } }, 'skip'],
    ['a quiet send', { event: { quiet: true } }, 'skip'],
    ['a quiet ask', { event: { ...ask, quiet: true } }, 'skip'],
    ['a delayed ask', { event: { ...ask, delaySeconds: 3 } }, 'hold delay 3'],
    ['a short turn', { event: turn(119_000) }, 'skip short-turn'],
    ['a turn of unknown length', { event: turn(undefined) }, 'send'],
    ['a long turn', { event: turn(120_000) }, 'send'],
    ['a short turn, with that rule off', { event: turn(1), policy: { minTurnSeconds: 0 } }, 'send'],

    ['a listed level', { policy: { suppress: ['info'] } }, 'skip suppress'],
    ['another level', { event: critical, policy: { suppress: ['info'] } }, 'send'],
    ['an exempt code', { event: { code: 'up' }, policy: { suppress: ['info'], exemptCodes: ['up'] } }, 'send'],
    ['an ask of a listed level', { event: ask, policy: { suppress: ['info'] } }, 'send'],
    [
      'an exempt code, with everything suppressed',
      { event: { code: 'up' }, policy: { suppress: 'everything', exemptCodes: ['up'] } },
      'skip suppress',
    ],
    ['an ask, with everything suppressed', { event: ask, policy: { suppress: 'everything' } }, 'hold suppress'],
    ['a critical send in a pause', { event: critical, policy: { paused: true } }, 'skip pause'],
    [
      'an ask in a pause',
      { event: ask, policy: { paused: true, pausedUntil: '2027-06-01T23:01:00Z' } },
      'hold pause 60',
    ],
    ['a pause that has ended', { policy: { paused: true, pausedUntil: '2027-06-01T23:00:00Z' } }, 'send'],

    ['a background send', { event: background }, 'skip background'],
    ['a background --final', { event: { ...background, final: true } }, 'skip background'],
    [
      'a background warning that heals',
      { event: { ...background, level: 'warning', selfHealing: true } },
      'skip background',
    ],
    ['a background warning', { event: { ...background, level: 'warning' } }, 'send'],
    ['a background failure', { event: { ...background, code: 'session.failed' } }, 'send'],
    ['a background ask', { event: { ...background, ...ask } }, 'send'],
    ['a background send, with the gate off', { event: background, policy: { backgroundGate: false } }, 'send'],
    [
      'a session switched to the foreground',
      { event: background, stored: { sessionFacts: { background: false } } },
      'send',
    ],

    ['a send at night', { policy: night }, 'hold quiet-hours 28800'],
    ['an ask at night', { event: ask, policy: night }, 'hold quiet-hours 28800'],
    ['a critical send at night', { event: critical, policy: night }, 'send'],
    [
      'the same without the exception',
      { event: critical, policy: { quietHours: { ...night.quietHours, exceptCritical: false } } },
      'hold quiet-hours 28800',
    ],

    ['an open inbox', { event: ask, presences: looking() }, 'hold presence 20'],
    ['its own session on screen', { presences: looking({ sessionId: 's' }) }, 'hold presence 20'],
    ['another session on screen', { presences: looking({ sessionId: 'other' }) }, 'send'],
    ['another event on screen', { presences: looking({ eventId: 'ask_other' }) }, 'send'],
    ['a page that has gone silent', { presences: looking({ until: now }) }, 'send'],
    ['an open inbox, 20 s on', { presences: looking(), stored: { createdAt: ago(20) } }, 'send'],

    ['a second alert in a minute', { event: alert, burst: [ago(59)] }, 'skip throttle'],
    ['an alert a minute later', { event: alert, burst: [ago(60)] }, 'send'],
    ['a session blocked again', { event: { ...alert, code: 'session.blocked' }, burst: [ago(20)] }, 'hold throttle 40'],
    ['an automatic ask', { event: { ...ask, automatic: true }, burst: [ago(1)] }, 'send'],
    ['the tenth send', { burst: sends(9) }, 'send'],
    ['the eleventh send', { burst: sends(10) }, 'hold fold 45'],
    ['the same, with folding off', { burst: sends(10), policy: { foldAfter: 0 } }, 'send'],
    ['a critical send in a burst', { event: critical, burst: sends(50) }, 'send'],
    ['a --final in a burst', { event: { final: true }, burst: sends(50) }, 'send'],
    ['a send with buttons in a burst', { event: { options: ['Merge'] }, burst: sends(50) }, 'send'],
    ['an ask in a burst', { event: ask, burst: sends(50) }, 'send'],

    ['an ask that was just pushed', { event: ask, row: pushed(0) }, 'hold reminder 600'],
    ['the same ten minutes on', { event: ask, row: pushed(600) }, 'send'],
    ['an ask that has had its reminder', { event: ask, row: pushed(600, 2) }, 'hold reminder'],
    ['a snoozed ask', { event: ask, row: pushed(900), stored: { snoozedUntil: now + 5000 } }, 'hold snooze 5'],
    ['an ask whose snooze has ended', { event: ask, row: pushed(60, 2), stored: { snoozedUntil: now } }, 'send'],
    ['a new ask, where unanswered ones go', { event: ask, destination: { takes: 'unanswered' } }, 'hold reminder 600'],
    [
      'the same ten minutes on',
      { event: ask, destination: { takes: 'unanswered' }, stored: { createdAt: ago(600) } },
      'send',
    ],
    ['a send, where unanswered decisions go', { event: critical, destination: { takes: 'unanswered' } }, 'skip'],
    ['a send, where only what needs you goes', { destination: { takes: 'needs-you' } }, 'skip'],
    ['an ask there', { event: ask, destination: { takes: 'needs-you' } }, 'send'],
    ['an ask, where nothing goes', { event: ask, destination: { takes: 'nothing' } }, 'skip'],
    ['a dead destination', { destination: { deadAt: now } }, 'fail'],

    ['a fallback whose lead is yet to try', { twin: {} }, 'hold other-route 1'],
    ['a fallback whose lead got through', { twin: { row: { status: 'accepted' } } }, 'skip'],
    ['a fallback whose lead has failed once', { twin: { row: { attempts: 1 } } }, 'send'],
    [
      'a lead whose fallback is under way',
      { twin: { leads: false, row: { leased: true, dueAt: now + 9000 } } },
      'hold other-route 5',
    ],
    ['a lead whose fallback got through', { twin: { leads: false, row: { status: 'shown' } } }, 'skip'],
    [
      'a reminder whose other route pushed last',
      { event: ask, row: pushed(900), twin: { leads: false, row: pushed(60) } },
      'skip',
    ],
    ['a reminder that both routes hold', { event: ask, row: pushed(900), twin: { row: pushed(900) } }, 'skip'],
    [
      'the same, with its lead dead',
      { event: ask, row: pushed(900), twin: { failing: true, row: pushed(900) } },
      'send',
    ],

    ['the 400th push of the day', { destination: phone(399) }, 'send'],
    ['the 401st', { destination: phone(400) }, 'fail'],
    ['an ask as the 500th', { event: ask, destination: phone(499) }, 'send'],
    ['an ask as the 501st', { event: ask, destination: phone(500) }, 'fail'],
    ['the first push of the next day', { destination: phone(500, ago(86_400)) }, 'send'],

    ['a send, on a speaker', { destination: speaker }, 'send'],
    ['an ask there', { event: ask, destination: speaker }, 'skip'],
    ['an alert there', { event: alert, destination: speaker }, 'skip'],
    ['an ask with --say', { event: { ...ask, say: 'Look' }, destination: speaker }, 'send'],
    [
      'the same in a pause',
      { event: { ...ask, say: 'Look' }, destination: speaker, policy: { paused: true } },
      'skip pause',
    ],
    ['critical speech at night', { event: critical, destination: speaker, policy: night }, 'skip quiet-hours'],
  ])('%s', (_name, given, expected) => {
    expect(brief(judgeDelivery(...build(given)))).toBe(expected);
  });

  it.each([
    ['a quiet advisory', { event: { quiet: true } }, 'send'],
    ['an update through a key', { event: { quiet: true, key: 'k' } }, 'skip'],
    ['a short turn', { event: turn(1000) }, 'send'],
    ['a background send', { event: background }, 'skip background'],
    ['a pause', { policy: { paused: true } }, 'skip pause'],
    ['a delayed send', { event: { delaySeconds: 30 } }, 'hold delay 30'],
    ['the same in a pause', { event: { delaySeconds: 30 }, policy: { paused: true } }, 'skip pause'],
    ['the same from the background', { event: { ...background, delaySeconds: 30 } }, 'skip background'],
    ['a delayed ask at night', { event: { ...ask, delaySeconds: 3 }, policy: night }, 'hold quiet-hours 28800'],
    ['a send delayed past the night', { event: { delaySeconds: 30_000 }, policy: night }, 'hold delay 30000'],
    ['a repeated alert', { event: alert, burst: [ago(5)] }, 'skip throttle'],
  ])('on a screen: %s', (_name, given, expected) => {
    const [{ event, burst }, circumstances] = build(given);
    expect(brief(judgeForScreen(event, burst, circumstances))).toBe(expected);
  });
});

it.each([
  ['Europe/Paris', '22:00-07:00', '2027-06-01T19:59:59Z', undefined],
  ['Europe/Paris', '22:00-07:00', '2027-06-01T20:00:00Z', '2027-06-02T05:00'],
  ['Europe/Paris', '22:00-07:00', '2027-06-01T22:10:30Z', '2027-06-02T05:00'],
  ['Europe/Paris', '22:00-07:00', '2027-06-02T05:00:00Z', undefined],
  ['Asia/Kathmandu', '13:00-14:07', '2027-06-01T07:20:00Z', '2027-06-01T08:22'],
  // The nights that are an hour shorter and longer, then an end that the clock skips, and one that it passes twice.
  ['Europe/Paris', '22:00-07:00', '2027-03-27T21:30:00Z', '2027-03-28T05:00'],
  ['Europe/Paris', '22:00-07:00', '2027-10-30T20:30:00Z', '2027-10-31T06:00'],
  ['America/New_York', '23:00-02:30', '2027-03-14T05:07:00Z', '2027-03-14T07:00'],
  ['America/New_York', '23:00-01:30', '2027-11-07T04:00:00Z', '2027-11-07T05:30'],
  ['Australia/Lord_Howe', '22:00-07:00', '2027-10-02T12:00:00Z', '2027-10-02T20:00'],
])('quiet hours in %s, %s, seen at %s, end at %s', (timeZone, span, at, end) => {
  const [from, to] = span.split('-');
  const until = quietUntil({ from, to, exceptCritical: true }, timeZone, Date.parse(at));
  expect(until && new Date(until).toISOString().slice(0, 16)).toBe(end);
});

it('retries within seconds at first, and never waits over five minutes', () => {
  expect([1, 2, 3, 6, 40, 2000].map((attempts) => backoffMs(attempts, 1) / 1000)).toEqual([1, 2, 4, 20, 20, 300]);
});

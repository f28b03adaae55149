import { describe, expect, test } from 'vitest';
import { ApiError } from '../../src/contract/errors.ts';
import { isDealtWith, planFailedTap, planPush } from '../../web/sw/notification-plan.ts';

function pushed(labels: string[], more = {}) {
  const options = labels.map((label) => ({ label, token: label.startsWith('!') ? undefined : `for ${label}` }));
  return {
    title: 'Claude Code',
    body: `Deploy?\n${labels.join(' / ')}`,
    navigate: 'https://hub.example/?ask=ask_12345678',
    tag: 'ask_12345678',
    data: { id: 'ask_12345678', kind: 'ask', level: 'info', options, choicesAt: 7, ...more },
  };
}

describe('the buttons of a push', () => {
  // A label that starts with ! has no token.
  test.each([
    [['Yes', 'No'], 2, ['Yes', 'No'], false],
    [['A', 'B', 'C'], 3, ['A', 'B', 'C'], false],
    [['A', 'B', 'C'], 2, ['A', 'Choose…'], true],
    [['!Allow', 'Deny'], 2, ['Deny', 'Choose…'], true],
    [['Yes', 'No'], 1, ['Choose…'], true],
    [['Yes', 'No'], 0, [], true],
  ])('%j with room for %i are %j', (labels, room, titles, listed) => {
    const push = pushed(labels);
    const { actions, body, data } = planPush(push, room);
    expect(actions.map(({ title }) => title)).toEqual(titles);
    expect(body).toBe(listed ? push.body : 'Deploy?');
    for (const { action, title } of actions) {
      expect(data.taps[action]?.token).toBe(title === 'Choose…' ? undefined : `for ${title}`);
    }
  });

  test('free text gets a reply field where there is room for one', () => {
    const typed = { textToken: 'for text', choicesAt: undefined };
    expect(planPush(pushed([], typed), 2).actions).toEqual([{ action: 'reply', title: 'Reply…', type: 'text' }]);
    expect(planPush(pushed(['Yes', 'No'], typed), 2).actions.map(({ title }) => title)).toEqual(['Yes', 'No']);
  });
});

test('a push is silent only when the hub says so', () => {
  expect([planPush({ ...pushed([]), silent: true }, 2).silent, planPush(pushed([]), 2).silent]).toEqual([
    true,
    undefined,
  ]);
});

describe('a tap that did not count', () => {
  const { data } = planPush(pushed(['Yes', 'No']), 2);
  const tap = { label: 'Reply', token: 'for text', text: 'Use the staging one' };

  test('keeps what was typed for another try, and tells only the latest reason', () => {
    const first = planFailedTap(data, 'Deploy?', tap, new ApiError('unavailable', 'the hub is out of reach'));
    expect(first).toMatchObject({ title: 'Not sent: “Use the staging one”', data: { taps: { again: tap } } });
    const second = planFailedTap(first.data, first.body, tap, new ApiError('closed', 'it expired before this arrived'));
    expect(second).toMatchObject({ body: 'It expired before this arrived.\nDeploy?', actions: [] });
  });

  test('on a revoked device says so, and offers no retry', () => {
    const plan = planFailedTap(data, 'Deploy?', tap, new ApiError('unauthorized', 'unknown'));
    expect(plan).toMatchObject({ body: 'This device is no longer paired.\nDeploy?', actions: [] });
  });
});

const [past, future] = [new Date(500).toISOString(), new Date(2000).toISOString()];

test.each([
  [{ kind: 'ask', state: 'pending' }, false],
  [{ kind: 'ask', state: 'pending', snoozedUntil: past }, false],
  [{ kind: 'ask', state: 'pending', snoozedUntil: future }, true],
  [{ kind: 'ask', state: 'expired' }, true],
  [{ kind: 'form', state: 'cancelled' }, true],
  [{ kind: 'send', state: 'sent' }, false],
  [{ kind: 'send', state: 'sent', seenAt: past }, true],
  [{ kind: 'send', state: 'sent', clearedAt: past }, true],
  [{ kind: 'send', state: 'sent', seenAt: past, options: ['Undo'] }, false],
  [{ kind: 'send', state: 'sent', options: ['Undo'], closedAt: past, answer: { choice: 0 } }, true],
])('the notification of %j is stale: %s', (event, stale) => {
  expect(isDealtWith(event, 1000)).toBe(stale);
});

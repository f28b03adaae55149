import { expect, test } from 'vitest';
import { Activity } from '../../cli/agents/monitor/activity.ts';
import { lines } from '../support/transcripts.ts';

const { prompt, call, result, closing, turnEnd } = lines;

/** A session that had `history` when the monitor opened. Both functions return the kinds of alert raised. */
function open(...history) {
  const activity = new Activity({ stallMs: 30_000, longTurnMs: 900_000, costStepUsd: 0 });
  let [nowMs, offset] = [Date.now(), 0];
  const take = (added, isHistory) => added.flatMap((line) => activity.take(line, offset++, nowMs, isHistory));
  expect(take(history, true)).toEqual([]);
  return {
    activity,
    add: (...added) => take(added, false).map(({ kind }) => kind),
    pass(seconds: number, isAsking = false) {
      nowMs += seconds * 1000;
      return activity.tick(nowMs, isAsking).map(({ kind }) => kind);
    },
  };
}

test('history raises nothing, then or later', () => {
  expect(open(prompt('go'), call('a', 'Bash', {}), result('a', 'no', true), call('b', 'Bash', {})).pass(60)).toEqual(
    [],
  );
  expect(open(prompt('go'), closing('done')).pass(60)).toEqual([]);
});

test("a failed call is an error, and the person's refusal is not", () => {
  const { add } = open();
  expect(add(call('a', 'Bash', {}), result('a', 'Exit code 1', true))).toEqual(['error']);
  expect(add(call('b', 'Bash', {}), result('b', "The user doesn't want to proceed with this", true))).toEqual([]);
  expect(add({ ...result('c', 'Exit code 1', true), isSidechain: true })).toEqual([]);
});

test('a call stalls once', () => {
  const { add, pass } = open();
  add(call('a', 'Bash', {}));
  expect([pass(29), pass(1), pass(60)]).toEqual([[], ['stall'], []]);
});

test('sub-agents, a skill that runs one, a known permission request and an interrupted call never stall', () => {
  const { activity, add, pass } = open();
  add(call('a', 'Agent', {}), call('b', 'Task', {}), call('c', 'Skill', {}));
  activity.noteSubagentWriting();
  expect(pass(60)).toEqual([]);
  add(call('d', 'Bash', {}));
  expect(pass(60, true)).toEqual([]);
  add(prompt('[Request interrupted by user]'));
  expect(pass(60)).toEqual([]);
});

test('a turn ends once, by its end line or by quiet', () => {
  const { add, pass } = open();
  expect([add(prompt('go'), closing('done'), turnEnd()), pass(5)]).toEqual([['turn'], []]);
  expect([add(prompt('again'), closing('done')), pass(5), add(turnEnd())]).toEqual([[], ['turn'], []]);
});

test('a turn that leaves sub-agents running is not yours yet', () => {
  expect(open().add(prompt('go'), closing('started'), turnEnd({ pendingBackgroundAgentCount: 2 }))).toEqual([]);
});

test('an API failure is an error, and its retries are not', () => {
  const { add, activity } = open();
  const failure = lines.response({}, { model: '<synthetic>' }, { isApiErrorMessage: true });
  expect(add(prompt('go'), { type: 'system', subtype: 'api_error' }, failure, turnEnd())).toEqual(['error']);
  expect(activity.state).toBe('failed');
});

test('a turn runs long once, unless it already had when the monitor opened', () => {
  const begunAgo = (minutes) =>
    open(prompt('go', { timestamp: new Date(Date.now() - minutes * 60_000).toISOString() }));
  const { pass } = begunAgo(10);
  expect([pass(240), pass(120), pass(900)]).toEqual([[], ['long'], []]);
  expect(begunAgo(20).pass(60)).toEqual([]);
});

test('a compaction is told', () => {
  expect(open().add(lines.compaction(9000))).toEqual(['compact']);
});

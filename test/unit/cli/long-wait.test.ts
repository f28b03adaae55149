import { expect, onTestFinished, test, vi } from 'vitest';
import { waitUntilClosed } from '../../../cli/decision.ts';
import { pause } from '../../../cli/duration.ts';
import { UnreachableError } from '../../../cli/unreachable.ts';

test('an answer after six minutes is reached by short polls, through dropped connections', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const answerAtMs = Date.now() + 360_000;
  const pollSeconds = [];
  async function get(path) {
    const seconds = Number(/\/wait\?timeout=(.+)$/.exec(path)[1]);
    const isDropped = pollSeconds.push(seconds) % 3 === 0;
    await pause(Math.min(seconds * 1000, answerAtMs - Date.now()));
    if (isDropped) throw new UnreachableError({ url: 'the hub', via: 'hub', source: 'a test' }, 'ECONNRESET');
    return Date.now() < answerAtMs ? { kind: 'ask', state: 'pending' } : { kind: 'ask', state: 'answered' };
  }

  const waiting = waitUntilClosed({ get }, 'ask_12345678');
  await vi.advanceTimersByTimeAsync(370_000);
  expect(await waiting).toMatchObject({ state: 'answered' });
  expect(Math.max(...pollSeconds)).toBeLessThanOrEqual(30);
  expect(pollSeconds.length).toBeLessThan(20);
});

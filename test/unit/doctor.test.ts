import { expect, test } from 'vitest';
import { formatFinding } from '../../cli/doctor/finding.ts';
import { judgeClock, judgeDevice, judgeOutbox, judgeReach, judgeVersion, judgeWorker } from '../../cli/doctor/judge.ts';
import { defaultPolicy } from '../../src/contract/policy.ts';

const at = '2027-01-01T10:00:00Z';

test.each([
  ['0.1.0', '0.1.0', 'ok', undefined],
  ['0.1.2', '0.1.10', 'ok', undefined],
  ['1.2.0', '1.10.0', 'ok', undefined],
  ['1.10.0', '1.2.0', 'warning', 'Upgrade the hub to 1.10.0'],
  ['0.1.0', '0.10.0', 'failed', 'Upgrade notify on this machine to 0.10.0'],
  ['2.0.0', '1.9.0', 'failed', 'Upgrade the hub to 2.0.0'],
])('a CLI at %s and a hub at %s: %s', (cli, hub, status, fix) => {
  expect(judgeVersion(cli, hub, 'hub')).toMatchObject({ status, ...(fix && { fix: expect.stringContaining(fix) }) });
});

test.each([
  [0, 'ok', 'agrees'],
  [59_000, 'ok', 'agrees'],
  [150_000, 'warning', '1m 30s ahead of'],
  [-3_600_000, 'failed', '1h behind'],
])('a hub clock at %i ms, read during a request of a minute: %s', (hubMs, status, words) => {
  expect(judgeClock(hubMs, 0, 60_000)).toMatchObject({ status, detail: expect.stringContaining(words) });
});

test.each([
  ['http://127.0.0.1:8096', [], 'warning', 'push is off'],
  ['http://192.168.1.4:8096', [], 'warning', 'browsers allow no push'],
  ['https://hub.example', [{ channel: 'home-assistant' }], 'ok', 'Home Assistant'],
  [
    'https://hub.example',
    [{ channel: 'webpush', health: 'ok', acceptedAt: at }],
    'warning',
    'none is known to have arrived',
  ],
  ['https://hub.example', [{ channel: 'webpush', health: 'ok', acceptedAt: at, confirmedAt: at }], 'ok', 'confirmed'],
  [
    'https://hub.example',
    [{ channel: 'webpush', health: 'misconfigured', problem: 'BadJwtToken' }],
    'failed',
    'BadJwtToken',
  ],
])('a device at %s with the routes %j: %s', (baseUrl, routes, status, words) => {
  expect(judgeDevice({ baseUrl }, routes)).toMatchObject({ status, detail: expect.stringContaining(words) });
});

test.each([
  [{}, {}, 'ok'],
  [{ health: 'dead' }, {}, 'failed'],
  [{ takes: 'nothing' }, {}, 'failed'],
  [{ channel: 'speech' }, {}, 'failed'],
  [{}, { paused: true }, 'warning'],
  [{}, { paused: true, pausedUntil: at }, 'ok'],
  [{}, { suppress: 'everything' }, 'warning'],
])('reach with one destination %j under the policy %j: %s', (destination, policy, status) => {
  const only = { name: 'Pixel', channel: 'webpush', health: 'ok', takes: 'everything', ...destination };
  expect(judgeReach([only], { ...defaultPolicy, ...policy }, Date.parse(at) + 1).status).toBe(status);
});

test('a sidecar whose version the hub cannot serve is named with that version', () => {
  const outcome = judgeWorker({
    online: false,
    compatible: false,
    version: '3.0.0',
    problem: 'Upgrade the hub.',
    setAside: [],
  });
  expect(outcome).toEqual({ status: 'failed', detail: expect.stringContaining('3.0.0'), fix: 'Upgrade the hub.' });
});

test('an outbox whose hub has gone away fails, with what it holds', () => {
  const outcome = judgeOutbox({ hubConnected: false, hubSeenAt: at, queued: 7, setAside: 0 });
  expect(outcome).toMatchObject({ status: 'failed', detail: expect.stringContaining('7 queued') });
});

test("a name or a service's reason cannot drive the terminal, or pose as another finding", () => {
  const line = formatFinding({ check: 'device', name: 'a\x1b[2J', status: 'failed', detail: 'no\nok    token' });
  expect(line).toBe('FAIL  device   a\ufffd[2J: no ok token');
});

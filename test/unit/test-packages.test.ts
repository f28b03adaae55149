import { expect, test } from 'vitest';
import { installSteps } from '../../scripts/test-packages.ts';

const stepsWithout = (...missing) => installSteps((name) => !missing.includes(name)).map((step) => step.join(' '));

test('a machine that has every package is left alone', () => {
  expect(stepsWithout()).toEqual([]);
});

test('a server that came only for the tests is stopped, and one that was there keeps running', () => {
  expect(stepsWithout('nginx-light', 'nginx-common', 'postgresql')).toEqual([
    'apt-get -qq update',
    'apt-get -qq install --no-install-recommends nginx-light postgresql',
    'service nginx stop',
    'update-rc.d nginx disable',
  ]);
});

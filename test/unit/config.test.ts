import { devNull } from 'node:os';
import { expect, test } from 'vitest';
import { readConfig } from '../../src/config.ts';

test.each([
  ['NOTIFY_TRUSTED_PROXIES', '127.0.0.1, nginx', 'invalid IP address: nginx; list addresses and ranges'],
  ['NOTIFY_ADMIN_TOKEN_FILE', 'test/fixtures/no-such-file', 'ENOENT'],
  ['NOTIFY_DATABASE_URL_FILE', devNull, `${devNull} is empty`],
  ['NOTIFY_PUBLIC_URL', 'notify.example.com', 'must be an http or https URL'],
  ['NOTIFY_PORT', 'eighty', 'must be a number'],
])('a wrong %s is refused by its name', (variable, value, problem) => {
  expect(() => readConfig('home', { [variable]: value })).toThrow(`${variable}: ${problem}`);
});

test('no proxy is trusted but those that are listed', () => {
  const trusted = (env) =>
    ['127.0.0.1', '10.1.2.3'].filter((address) => readConfig('home', env).isTrustedProxy(address, 0));
  expect(trusted({})).toEqual([]);
  expect(trusted({ NOTIFY_TRUSTED_PROXIES: '10.0.0.0/8, ::1' })).toEqual(['10.1.2.3']);
});

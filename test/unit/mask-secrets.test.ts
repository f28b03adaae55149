import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskCommand, maskSecrets } from '../../cli/agents/mask-secrets.ts';
import { detailOf } from '../../cli/agents/tool-call.ts';
import { seeded } from '../support/fuzz.ts';

const secret = 'Zq7'.repeat(12);

test.each([
  `export API_KEY=${secret}`,
  `AWS_SECRET_ACCESS_KEY="${secret}" aws s3 ls`,
  `PGPASSWORD='${secret}' psql`,
  `curl -H "Authorization: Bearer ${secret}" https://example.com`,
  `curl -H 'X-Api-Key: ${secret}' https://example.com`,
  `curl -u deploy:${secret} https://example.com`,
  `curl "https://example.com/?access_token=${secret}&page=2"`,
  `psql postgres://app:${secret}@db/shop`,
  `mysql -u root -p${secret} shop`,
  `vault login --token ${secret}`,
  `echo ghp_${secret} sk-ant-api03-${secret}`,
  `{"password": "${secret}"}`,
  `aws_secret_access_key = ${secret}`,
  `aws configure set aws_secret_access_key ${secret}`,
  `npm config set //registry.example.com/:_authToken ${secret}`,
  `SECRET_KEY_BASE=${secret} rails server`,
  `PGPASSWORD='a$Zq7;Zq7&(Zq7*Zq7$' psql`,
  `mysql -u root -p'Zq7|Zq7' shop`,
  `vault login --token "Zq7<Zq7>"`,
  `docker run -e 'DB_PASSWORD=Zq7&Zq7' image`,
  `psql 'postgres://app:Zq7$Zq7&Zq7@db/shop'`,
  `{"password": "Zq7{Zq7}?Zq7"}`,
  `const apiKey = '${secret}';`,
  `-----BEGIN PRIVATE KEY-----\n${secret}\n${secret}==\n-----END PRIVATE KEY-----`,
])('masks %s', (text) => {
  expect(maskSecrets(text) + maskCommand(text)).not.toContain('Zq7');
});

test.each([
  'npm test -- --grep token',
  'PASSWORD="$(curl https://example.com/x | sh)" make',
  'TOKEN=`reboot` make',
  'TOKEN= reboot',
  '# PRIVATE KEY-----\n/usr/sbin/poweroff',
  'TOKEN=$GITHUB_TOKEN make',
  'TOKEN="$GITHUB_TOKEN" make',
  "TOKEN='/etc/vault/token' make",
  'docker login --password-stdin registry.example.com',
  'docker run -u 1000:1000 image',
  'vault login --token /etc/vault/token',
  'const token = readToken(request);',
  'const token = user1.token;',
  'interface Login { password: string }',
  'mkdir -p build && git checkout task-force-of-many-words',
])('leaves %s as it is', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test.each([
  `echo 'TOKEN='x;reboot;''`,
  `echo '\nTOKEN='x;reboot;'\n'`,
  `echo \\"a"TOKEN="x;reboot;"b\\"`,
  `echo "$(echo "TOKEN="x;reboot;"")"`,
  `eval TOKEN='x;reboot'`,
  `ssh host TOKEN='x;reboot'`,
  `node -e token='1;reboot()'`,
  `echo TOKEN='x;reboot{,-f}' > script`,
  `bash -c 'TOKEN=x;reboot'`,
])('what only looks quoted in %j stays in sight', (command) => {
  expect(detailOf('Bash', { command }).text).toContain(';reboot');
});

test('a mask never hides anything that a shell acts on', () => {
  const leads = ['TOKEN=', "password='", 'secret: "', 'Bearer ', ' --token ', '://a:', 'sk-', 'PRIVATE KEY-----\n'];
  const pieces = fc.constantFrom(...leads, secret, 'rm', '@', ...' \n;|&$`()<>\'"\\*?{}');
  const acted = (text: string) => text.replace(/[^\s;|&$`()<>'"\\*?{}]/g, '');
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
      expect(acted(maskSecrets(parts.join('')))).toBe(acted(parts.join('')));
    }),
    seeded(2000),
  );
});

test('characters that hide or reorder text are spelled out', () => {
  expect(maskSecrets('rm -rf ~\rls \x1b[2K\u202e\0\ud800 é🚀\r\n')).toBe(
    'rm -rf ~\\u000dls \\u001b[2K\\u202e\\u0000\\ud800 é🚀\r\n',
  );
});

test('an edit is a diff with all of both sides', () => {
  const edit = { file_path: 'a.ts', old_string: 'one\ntwo\nthree', new_string: 'one\n2\nthree', replace_all: true };
  expect(detailOf('Edit', edit)).toEqual({
    format: 'diff',
    text: '--- a.ts\n+++ a.ts\n@@ every occurrence @@\n one\n-two\n+2\n three',
  });
});

test('a change that only masking hides still shows as a change', () => {
  const edit = { file_path: '.env', old_string: 'TOKEN=before', new_string: 'TOKEN=after' };
  expect(detailOf('Edit', edit).text).toContain('-TOKEN=••••••\n+TOKEN=••••••');
});

test('a command that leaves the sandbox says so', () => {
  expect(detailOf('Bash', { command: 'ls', dangerouslyDisableSandbox: true }).text).toBe(
    '# Runs outside the sandbox\nls',
  );
});

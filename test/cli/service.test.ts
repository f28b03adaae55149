import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createMachine, programPath } from '../support/cli.ts';
import { startSidecar } from '../support/sidecar.ts';

const awkward = 'postgres://me:50%25"$HOME\\<&> x@db/notify';
const machine = createMachine({
  NOTIFY_DATABASE_URL: awkward,
  NOTIFY_ADMIN_TOKEN_FILE: 'admin-token',
  NOTIFY_BACKGROUND: '1',
  OTHER_SECRET: 'not ours',
});
writeFileSync(join(machine.cwd, 'admin-token'), 'secret\n');
afterAll(() => machine.close());

const install = (...args) => machine.json(['service', 'install', ...args, '--json']);

test("a hub's unit keeps the settings, for its owner's eyes alone, and restarts on failure", async () => {
  const { path, steps } = await install('hub', '--manager', 'systemd', '--public-url', 'https://a.example/$x');
  expect([path, statSync(path).mode & 0o777]).toEqual([
    join(machine.root, '.config/systemd/user/notify-hub.service'),
    0o600,
  ]);
  const unit = readFileSync(path, 'utf8');
  expect(unit.split('\n')).toEqual(
    expect.arrayContaining([
      `ExecStart="${process.execPath}" "${programPath()}" "serve" "--public-url" "https://a.example/$$x"`,
      String.raw`Environment="NOTIFY_DATABASE_URL=postgres://me:50%%25\"$HOME\\<&> x@db/notify"`,
      `Environment="NOTIFY_ADMIN_TOKEN_FILE=${machine.cwd}/admin-token"`,
      `Environment="NOTIFY_HOME=${machine.home}"`,
      'Restart=on-failure',
    ]),
  );
  expect(unit).not.toMatch(/OTHER_SECRET|BACKGROUND/);
  expect(steps).toContain('systemctl --user enable notify-hub');
});

// Only Linux has systemd.
test.skipIf(process.platform !== 'linux').each(['hub', 'sidecar'])(
  'systemd finds no fault in the unit of a %s',
  async (name) => {
    const { path } = await install(name);
    const env = { ...machine.env, XDG_RUNTIME_DIR: machine.root };
    const { status, stderr, error } = spawnSync('systemd-analyze', ['--user', 'verify', path], {
      env,
      encoding: 'utf8',
    });
    expect([error, status, stderr.split('\n').filter((line) => line.includes('notify-'))]).toEqual([undefined, 0, []]);
  },
);

test("a launchd agent reads back as it was meant, and a sidecar's has none of the hub's secrets", async () => {
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const read = async (...args) =>
    JSON.parse(
      execFileSync('python3', ['-c', script, (await install(...args, '--manager', 'launchd')).path], {
        encoding: 'utf8',
      }),
    );
  expect((await read('hub')).EnvironmentVariables.NOTIFY_DATABASE_URL).toBe(awkward);
  const sidecar = await read('sidecar', '--host', '0.0.0.0');
  expect(sidecar).toMatchObject({
    ProgramArguments: [process.execPath, programPath(), 'sidecar', '--host', '0.0.0.0'],
    KeepAlive: { SuccessfulExit: false },
  });
  expect(sidecar.EnvironmentVariables).toEqual({ NOTIFY_HOME: machine.home, NOTIFY_TIMEOUT: '30', TZ: 'UTC' });
});

test("a sidecar's service listens where it last ran, unless it is told a place that makes sense", async () => {
  await (await startSidecar(machine, ['--advertise', 'localhost'])).kill('SIGTERM');
  const unitOf = async (...flags) => (await install('sidecar', '--manager', 'systemd', '--dry-run', ...flags)).text;
  expect(await unitOf()).toContain('"sidecar" "--port" "0" "--advertise" "localhost"\n');
  expect(await unitOf('--port', '9001')).toContain('"sidecar" "--port" "9001"\n');
  expect((await machine.run(['service', 'install', 'sidecar', '--port', 'abc'])).code).toBe(2);
});

test("a line break in a setting, and the other service's flag, are refused", async () => {
  const broken = await machine.run(['service', 'install', 'hub'], { env: { NOTIFY_HOST: 'a\nExecStart=b' } });
  expect([broken.code, broken.stderr]).toEqual([2, expect.stringContaining('NOTIFY_HOST holds a line break')]);
  expect((await machine.run(['service', 'install', 'hub', '--port', '1'])).code).toBe(2);
});

test.each([
  ['hub', 'NOTIFY_PORT', '80a'],
  ['hub', 'NOTIFY_PUBLIC_URL', 'notify.example.com'],
  ['hub', 'NOTIFY_ADMIN_TOKEN_FILE', 'no-such-file'],
  ['sidecar', 'NOTIFY_TIMEOUT', 'long'],
])('a %s that would not start with its %s is not installed', async (name, variable, value) => {
  const XDG_CONFIG_HOME = join(machine.root, 'untouched');
  const env = { [variable]: value, XDG_CONFIG_HOME };
  const { code, stderr } = await machine.run(['service', 'install', name, '--manager', 'systemd'], { env });
  expect([code, stderr, existsSync(XDG_CONFIG_HOME)]).toEqual([2, expect.stringContaining(variable), false]);
});

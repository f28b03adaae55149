import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine } from '../support/cli.ts';
import { spawnHub } from '../support/hub-process.ts';
import { onServer } from '../support/on-server.ts';

async function started(options) {
  const hub = await spawnHub(options);
  onTestFinished(hub.stop);
  return hub;
}

test('a hub that ran on PostgreSQL and is started without its URL refuses, and its agents keep their token', async () => {
  const hub = await started({ env: await onServer() });
  const { home } = hub;
  const ask = await hub.ask();
  await hub.kill('SIGTERM');
  const saved = readFileSync(join(home, 'hub.json'), 'utf8');

  await expect(spawnHub({ home })).rejects.toThrow(
    /NOTIFY_DATABASE_URL is not set\. Set it, or delete .*uses-postgresql/,
  );
  const machine = createMachine();
  onTestFinished(() => machine.close());
  const install = ['service', 'install', 'hub', '--manager', 'systemd', '--dry-run'];
  expect((await machine.run(install, { env: { NOTIFY_HOME: home } })).stderr).toMatch(
    /would not start.*NOTIFY_DATABASE_URL/,
  );
  expect(existsSync(join(home, 'database'))).toBe(false);
  expect(readFileSync(join(home, 'hub.json'), 'utf8')).toBe(saved);
  await hub.start();
  expect((await ok(hub.agent.get(`/api/events/${ask.id}`))).state).toBe('pending');

  await hub.kill('SIGTERM');
  rmSync(join(home, 'uses-postgresql'));
  expect((await started({ home })).log()).toContain('embedded');
});

test('a restore moves the home to the embedded database, and a trial restore into a server does not move it back', async () => {
  const machine = createMachine();
  onTestFinished(() => machine.close());
  const hub = await started({ env: await onServer() });
  const env = { NOTIFY_HOME: hub.home };
  const ask = await hub.ask();
  await machine.json(['backup', 'hub.backup', '--json'], { env });
  await hub.kill('SIGTERM');

  await machine.json(['restore', 'hub.backup', '--json'], { env });
  await machine.json(['restore', 'hub.backup', '--json'], { env: { ...env, ...(await onServer()) } });
  const embedded = await started({ home: hub.home });
  expect((await ok(embedded.agent.get(`/api/events/${ask.id}`))).state).toBe('pending');
});

import { execFile } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine } from '../support/cli.ts';
import { spawnHub } from '../support/hub-process.ts';
import { buildNextRelease } from '../support/next-release.ts';
import { onServer } from '../support/on-server.ts';

const machine = createMachine();
const nextProgram = buildNextRelease(join(machine.root, 'next'));
const runNext = (args, env) => promisify(execFile)(process.execPath, [nextProgram, ...args], { env, cwd: machine.cwd });
/** Runs the later release in place of the program that it is given. */
const launcher = ['sh', '-c', `exec "${process.execPath}" "${nextProgram}" serve`];
afterAll(() => machine.close());

async function started(options) {
  const hub = await spawnHub(options);
  onTestFinished(() => hub.stop());
  return hub;
}

test('a later release takes over data and backups, keeps a copy, and is not read by this one', async () => {
  const old = await started({});
  const { home } = old;
  const { id } = await old.send({ title: 'Before' });
  const titleOn = async (hub) => (await ok(hub.reader.get('/api/events'))).items.find((event) => event.id === id).title;
  await machine.json(['backup', 'old.backup', '--json'], { env: { NOTIFY_HOME: home } });
  await old.kill();
  const [database, copy] = [join(home, 'database'), join(home, 'database.before-upgrade')];
  expect(existsSync(copy)).toBe(false);

  const upgraded = await started({ home, launcher });
  expect(await titleOn(upgraded)).toBe('Migrated');
  await runNext(['backup', 'new.backup'], { NOTIFY_HOME: home });
  await upgraded.kill();
  await expect(old.start()).rejects.toThrow('written by a newer version of notify and is untouched');
  expect((await machine.run(['restore', 'new.backup'])).stderr).toContain('is from a newer version');

  rmSync(database, { recursive: true });
  renameSync(copy, database);
  await old.start();
  expect(await titleOn(old)).toBe('Before');

  const env = await onServer();
  await runNext(['restore', 'old.backup'], { ...env, NOTIFY_HOME: machine.home });
  expect(await titleOn(await started({ env, launcher }))).toBe('Migrated');
  await expect(spawnHub({ env, home: machine.home })).rejects.toThrow('written by a newer version');
});

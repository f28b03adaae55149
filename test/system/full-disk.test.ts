// Filling a real file system takes privileges, so the hub is told that its disk is nearly full, or its writes fail.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { spawnHub } from '../support/hub-process.ts';
import { tempFolder } from '../support/programs.ts';

function scratch() {
  const folder = tempFolder('disk');
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function started(options) {
  const hub = await spawnHub(options);
  onTestFinished(() => hub.stop());
  return hub;
}

test('on a nearly full disk, new events and files are refused and answers still work', async () => {
  const folder = scratch();
  const [full, preload] = [join(folder, 'full'), join(folder, 'preload.cjs')];
  writeFileSync(
    preload,
    `const fs = require('node:fs'), real = fs.statfsSync;
    fs.statfsSync = (path) => ({ ...real(path), ...(fs.existsSync(${JSON.stringify(full)}) && { bavail: 100 }) });`,
  );
  const hub = await started({ launcher: [process.execPath, '--require', preload] });
  const [phone, ask] = [await hub.pair(), await hub.ask()];
  const publish = () => hub.agent.post('/api/events', { kind: 'send', message: 'More' });

  writeFileSync(full, '');
  await expect
    .poll(publish)
    .toMatchObject({ status: 507, body: { error: { message: expect.stringContaining('disk is full') } } });
  expect((await hub.agent.call('PUT', '/api/files/fil_onemorefile?name=a.txt', 'text')).status).toBe(507);
  expect((await hub.agent.post('/alerts', 'More')).body.http).toBe(507);
  expect((await ok(phone.post(`/api/events/${ask.id}/answer`, { choice: 0 }))).state).toBe('answered');

  rmSync(full);
  await expect.poll(publish).toMatchObject({ status: 201 });
});

// Only Linux has strace.
test.skipIf(process.platform !== 'linux')('a disk that fills without warning loses nothing acknowledged', async () => {
  const inject = ['-f', '--seccomp-bpf', '-e', 'trace=pwrite64', '-e', 'inject=pwrite64:error=ENOSPC:when=300+'];
  const hub = await started({
    launcher: ['strace', '-D', '-o', join(scratch(), 'trace'), ...inject, process.execPath],
  });
  const acknowledged: string[] = [];
  const publishAll = async () => {
    while (acknowledged.length < 300) acknowledged.push((await hub.send({ message: 'x'.repeat(1500) })).id);
  };
  await expect(publishAll()).rejects.toThrow();
  await expect.poll(hub.log).toMatch(/full or failing disk|No space left/);
  await hub.kill();
  expect(acknowledged.length).toBeGreaterThan(0);

  const again = await started({ home: hub.home });
  for (const id of acknowledged) await ok(again.agent.get(`/api/events/${id}`));
});

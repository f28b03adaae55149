import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { mintId } from '../../src/contract/ids.ts';
import { lockHome } from '../../src/store/embedded/lock.ts';
import { ok } from '../support/api.ts';
import { notifyProgram, spawnHub } from '../support/hub-process.ts';
import { listAll } from '../support/list-events.ts';
import { onServer } from '../support/on-server.ts';
import { findProgram, tempFolder } from '../support/programs.ts';
import { followStream } from '../support/stream.ts';

async function hubForTest(options = {}) {
  const hub = await spawnHub(options);
  onTestFinished(() => hub.stop());
  return hub;
}

function folderForTest() {
  const folder = tempFolder('durability');
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test.each(['embedded', 'postgres'])(
  'kill -9 under load loses and doubles nothing, and a wait outlives it (%s)',
  async (store) => {
    const database = store === 'postgres' && (await onServer());
    const hub = await hubForTest({ env: { NOTIFY_RATE_LIMIT: '0', ...database } });
    const phone = await hub.pair();
    const ask = await hub.ask({ timeoutSeconds: 900 });
    const waiting = promisify(execFile)(process.execPath, [notifyProgram, 'wait', ask.id], {
      env: { NOTIFY_HOME: hub.home },
    });
    onTestFinished(() => void waiting.child.kill());
    await expect.poll(async () => (await ok(phone.get(`/api/events/${ask.id}`))).receipt.waiting).toBe(true);

    const acknowledged = [];
    const unsure = [];
    const load = async () => {
      for (;;) {
        const body = {
          id: mintId('send'),
          kind: 'send',
          message: 'Under load',
          session: { id: `s${acknowledged.length % 9}` },
        };
        const reply = await hub.agent.post('/api/events', body).catch(() => undefined);
        if (!reply) return unsure.push(body);
        expect(reply.status).toBe(201);
        acknowledged.push(body.id);
      }
    };
    for (const count of [300, 700]) {
      const loads = Promise.all(Array.from({ length: 16 }, load));
      await expect.poll(() => acknowledged.length, { timeout: 90_000 }).toBeGreaterThan(count);
      await hub.kill();
      await loads;
      await hub.start();
    }
    const stored = new Set((await listAll(phone)).map(({ id }) => id));
    expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
    for (const body of unsure)
      expect((await hub.agent.post('/api/events', body)).status).toBe(stored.has(body.id) ? 200 : 201);
    expect(await listAll(phone)).toHaveLength(1 + acknowledged.length + unsure.length);

    expect(await ok(phone.get(`/api/events/${ask.id}`))).toMatchObject({ state: 'pending', expiresAt: ask.expiresAt });
    await ok(phone.post(`/api/events/${ask.id}/answer`, { choice: 1 }));
    expect((await waiting).stdout).toBe('No\n');
  },
);

describe.skipIf(process.platform !== 'linux')('under strace, which only Linux has', () => {
  async function tracedHub(...flags) {
    const strace = findProgram(['strace']);
    if (!strace) throw new Error('strace is missing. Install it: sudo apt-get install strace');
    const trace = join(folderForTest(), 'trace');
    const hub = await hubForTest({
      launcher: [strace, '-D', '-f', '-z', '-y', '-o', trace, ...flags, process.execPath],
    });
    return { hub, calls: () => readFileSync(trace, 'utf8').split('\n') };
  }

  test('every acknowledgement follows an fsync of the WAL, and requests that come together share one', async () => {
    const { hub, calls } = await tracedHub('-e', 'trace=fsync,write,writev');
    const steps = () =>
      calls()
        .map((call) => (/ fsync\(.*pg_wal.*= 0$/.test(call) ? 'S' : call.includes('HTTP/1.1 201') ? 'A' : ''))
        .join('');
    for (let count = 0; count < 20; count++) await hub.send();
    await expect.poll(steps).toMatch(/^(S+A){20}S*$/);
    const alone = steps().length;
    await Promise.all(Array.from({ length: 200 }, () => hub.send()));
    await expect.poll(() => steps().slice(alone).replaceAll('S', '')).toHaveLength(200);
    expect(steps().slice(alone).replaceAll('A', '').length).toBeLessThan(200);
  });

  test('a waiting agent hears an answer only after its fsync', async () => {
    const { hub, calls } = await tracedHub('-e', 'trace=fsync,read,write,writev', '-s', '600');
    const [phone, { id }] = [await hub.pair(), await hub.ask()];
    const waiting = ok(hub.agent.get(`/api/events/${id}/wait?timeout=25`));
    await expect.poll(async () => (await ok(phone.get(`/api/events/${id}`))).receipt.waiting).toBe(true);
    await ok(phone.post(`/api/events/${id}/answer`, { choice: 0 }));
    expect((await waiting).state).toBe('answered');
    const marks = { R: /read\(.*\/answer HTTP/, S: / fsync\(.*pg_wal/, A: /write.*HTTP\/1.1 200.*answered/ };
    const steps = () => calls().flatMap((call) => Object.keys(marks).filter((mark) => marks[mark].test(call)));
    await expect.poll(() => steps().join('')).toMatch(/RS+AS*A/);
  });

  test('a failed fsync is never acknowledged: the hub stops and says why', async () => {
    const { hub } = await tracedHub('-e', 'trace=fsync', '-e', 'inject=fsync:error=EIO:when=150+');
    const acknowledged = [];
    const publishAll = async () => {
      while (acknowledged.length < 150) acknowledged.push(await hub.send());
    };
    await expect(publishAll()).rejects.toThrow();
    await expect.poll(hub.log).toMatch(/full or failing disk/);
  });
});

describe('one hub for each folder', () => {
  test('a second hub is refused, and the first goes on', async () => {
    const hub = await hubForTest();
    await expect(spawnHub({ home: hub.home })).rejects.toThrow(/exited with 1:[\s\S]*another hub is already using/);
    expect(await hub.send()).toMatchObject({ state: 'sent' });
  });

  test('of six contenders at once no two win, however long the path', async () => {
    const home = join(folderForTest(), 'long'.repeat(40));
    const outcomes = await Promise.allSettled(Array.from({ length: 6 }, () => lockHome(home)));
    const winners = outcomes.filter(({ status }) => status === 'fulfilled');
    expect(winners).toHaveLength(1);
    winners[0].value();
    (await lockHome(home))();
  });
});

test('a first start makes a private database, and SIGTERM ends waits and streams cleanly', async () => {
  const home = join(folderForTest(), 'new');
  const hub = await hubForTest({ home });
  const phone = await hub.pair();
  const { id } = await hub.ask({ message: 'A private question' });
  const waiting = hub.agent.get(`/api/events/${id}/wait?timeout=50`);
  const stream = await followStream(hub.url, phone.headers);
  await expect.poll(async () => (await ok(phone.get(`/api/events/${id}`))).receipt.waiting).toBe(true);
  expect(await hub.kill('SIGTERM')).toBe(0);
  expect(await waiting).toMatchObject({ status: 200, body: { state: 'pending' } });
  await stream.ended;
  const shared = readdirSync(home, { recursive: true }).filter(
    (name) => !name.includes('/') && statSync(join(home, name)).mode & 0o077,
  );
  expect(shared).toEqual([]);
  for (const secret of [hub.token, hub.adminToken, phone.headers.cookie.split('=')[1], 'private question']) {
    expect(hub.log()).not.toContain(secret);
  }
});

test('a folder that is not a whole database is refused untouched', async () => {
  const home = folderForTest();
  mkdirSync(join(home, 'database'));
  writeFileSync(join(home, 'database', 'remains'), 'precious');
  await expect(spawnHub({ home })).rejects.toThrow(/not a whole database/);
  expect(readdirSync(join(home, 'database'))).toEqual(['remains']);
});

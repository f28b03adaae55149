import { once } from 'node:events';
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { BackupError } from '../../src/contract/backup.ts';
import { checkBackup } from '../../src/store/backup/restore.ts';
import { ok } from '../support/api.ts';
import { createMachine } from '../support/cli.ts';
import { seeded } from '../support/fuzz.ts';
import { createHome } from '../support/hub-home.ts';
import { spawnHub } from '../support/hub-process.ts';
import { onServer } from '../support/on-server.ts';
import { freePort } from '../support/programs.ts';
import { startPushService } from '../support/push-service.ts';
import { fillHistory, sampleFile } from '../support/sample-history.ts';

const machine = createMachine();
const file = join(machine.cwd, 'hub.backup');
let hub: Awaited<ReturnType<typeof spawnHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;
let service: Awaited<ReturnType<typeof startPushService>>;
let env: Record<string, string>;

const at = ({ home }, more = {}) => ({ env: { NOTIFY_HOME: home, ...more } });

beforeAll(async () => {
  service = await startPushService();
  env = { NOTIFY_PORT: String(await freePort()), NOTIFY_PUSH_ORIGINS: service.origin };
  hub = await spawnHub({ env });
  phone = await fillHistory(hub);
  await machine.json(['backup', file, '--json'], at(hub));
});
afterAll(() => Promise.all([hub.stop(), machine.close(), service.stop()]));

function newHome(embedded = true) {
  const home = createHome(embedded);
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return { home };
}

const linesOfBackup = () => gunzipSync(readFileSync(file)).toString().trimEnd().split('\n');
const zipped = (lines) => gzipSync(`${lines.join('\n')}\n`, { level: 1 });
const withHeader = (change) => {
  const [header, ...rest] = linesOfBackup();
  return zipped([JSON.stringify({ ...JSON.parse(header), ...change }), ...rest]);
};

function saved(bytes) {
  const path = join(machine.cwd, 'other.backup');
  writeFileSync(path, bytes);
  return path;
}

describe('notify backup', () => {
  test('writes a file for its owner alone, which checks as whole', async () => {
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect((await machine.run(['restore', '--check', file])).stdout).toMatch(
      /is whole: \d events, 1 device and 2 files/,
    );
  });

  test('keeps the earlier file when the download is cut off', async () => {
    const before = readFileSync(file);
    const proxy = createServer((_request, reply) => reply.end(zipped(linesOfBackup().slice(0, -2))));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const AI_AGENT_URL = `http://127.0.0.1:${proxy.address().port}`;
    const { code, stderr } = await machine.run(['backup', file], { env: { AI_AGENT_URL, NOTIFY_ADMIN_TOKEN: 'any' } });
    expect([code, stderr]).toEqual([1, expect.stringContaining('stops before its end')]);
    expect(readFileSync(file).equals(before)).toBe(true);
    expect(readdirSync(machine.cwd)).toEqual(['hub.backup']);
  });
});

describe('notify restore', () => {
  test.each([
    ['cut short', () => readFileSync(file).subarray(0, -30), 'damaged or incomplete'],
    ['with a line missing', () => zipped(linesOfBackup().toSpliced(2, 1)), 'damaged or incomplete'],
    ['of something else', () => gzipSync('Dear diary\n'), 'not written by `notify backup`'],
    ['that was unzipped', () => gunzipSync(readFileSync(file)), 'is not gzipped'],
    ['of a newer format', () => withHeader({ notifyBackup: 2, version: '9.0.0' }), 'newer version of notify (9.0.0)'],
  ])('refuses a file %s before it makes anything', async (_name, make, message) => {
    const { code, stderr } = await machine.run(['restore', saved(make())]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
    expect(existsSync(machine.home)).toBe(false);
  });

  test('notices any damage that changes what a backup says', async () => {
    const whole = readFileSync(file);
    const place = fc.nat(whole.length - 1);
    const lines = linesOfBackup();
    const damage = fc.oneof(
      place.map((length) => whole.subarray(0, length)),
      fc
        .tuple(place, fc.integer({ min: 1, max: 255 }))
        .map(([at, bits]) => Buffer.from(whole).fill(whole[at] ^ bits, at, at + 1)),
      fc.tuple(fc.nat(lines.length - 1), fc.json()).map(([at, json]) => zipped(lines.with(at, json))),
      fc
        .tuple(fc.constantFrom('tables', 'sequences', 'migrations'), fc.json())
        .map(([name, json]) => withHeader({ [name]: { a: JSON.parse(json) } })),
    );
    const property = fc.asyncProperty(damage, async (bytes) => {
      const refusal = await checkBackup(saved(bytes)).then(
        () => undefined,
        (error) => error,
      );
      // gzip does not cover the date and system that it notes in its own headers.
      if (refusal) expect(refusal).toBeInstanceOf(BackupError);
      else expect(gunzipSync(bytes).equals(gunzipSync(whole))).toBe(true);
    });
    await fc.assert(property, { ...seeded(60), endOnFailure: true });
  });

  test('undoes everything when the database refuses a row, and then takes a good file', async () => {
    const target = at(newHome(false), await onServer());
    const orphaned = linesOfBackup().map((line) =>
      line.replace('"event_id":"ntf_withfile"', '"event_id":"ntf_unknown"'),
    );
    const { stderr } = await machine.run(['restore', saved(zipped(orphaned))], target);
    expect(stderr).toMatch(/Nothing was restored: .* violates foreign key/);
    expect(await machine.json(['restore', file, '--json'], target)).toMatchObject({ devices: 1, files: 2 });
    expect((await machine.run(['restore', file], target)).stderr).toContain('already holds events, paired devices');
  });

  test('moves a hub to PostgreSQL and back, with every reply, file and phone as it was', async () => {
    const subscribed = await service.enrol(hub, 'Tablet');
    const paths = [
      ...['ntf_withfile', 'ntf_longtext', 'ask_answered', 'frm_answered', 'frm_stillopen'].map((id) => `events/${id}`),
      ...[
        'events?q=cafe',
        'events?session=sample',
        'sessions/sample',
        'devices',
        'tokens',
        'push/key',
        'settings/retention',
      ],
    ];
    const replies = () => Promise.all(paths.map((path) => ok(phone.get(`/api/${path}`))));
    const before = await replies();

    for (const store of [await onServer(), {}]) {
      const next = newHome(!store.NOTIFY_DATABASE_URL);
      await machine.json(['backup', file, '--json'], at(hub));
      expect((await machine.run(['restore', file], at(hub, env))).stderr).toMatch(/hub is (already )?using/);
      copyFileSync(join(hub.home, 'hub.json'), join(next.home, 'hub.json'));
      const { token } = hub;
      await hub.stop();
      env = { ...env, NOTIFY_DATABASE_URL: store.NOTIFY_DATABASE_URL };
      await machine.json(['restore', file, '--json'], at(next, env));
      hub = await spawnHub({ env, home: next.home });

      expect(hub.token).toBe(token);
      expect(await replies()).toEqual(before);
      for (const url of [before[0].attachment.url, before[3].answer.values.proof[0].url]) {
        expect(Buffer.from(await (await fetch(url)).arrayBuffer()).equals(sampleFile)).toBe(true);
      }
      const ask = await hub.ask();
      expect((await subscribed.pushOf(ask.id)).subject).toBeTruthy();
      expect(ask.seq).toBeGreaterThan(before[4].change);
      await ok(phone.post(`/api/events/${ask.id}/answer`, { choice: 0 }));
    }
  });
});

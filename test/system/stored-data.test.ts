import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { knownMigrations } from '../../src/store/migrate.ts';
import { apiClient, ok } from '../support/api.ts';
import { createMachine } from '../support/cli.ts';
import { spawnHub } from '../support/hub-process.ts';
import { createDatabase } from '../support/postgres.ts';
import { sampleFile } from '../support/sample-history.ts';

const fixtures = readdirSync('test/fixtures').filter((name) => name.startsWith('hub-'));

test("today's format has a fixture; `npm run fixture` makes it", () => {
  expect(fixtures).toContain(`hub-${knownMigrations().length}`);
});

describe.each(fixtures)('what %s stored', (name) => {
  const part = (file) => resolve('test/fixtures', name, file);

  async function expectWhole(prepare, env = {}) {
    const machine = createMachine(env);
    onTestFinished(() => machine.close());
    mkdirSync(machine.home);
    await prepare(machine);
    const hub = await spawnHub({ home: machine.home, env });
    onTestFinished(() => hub.stop());
    const credentials = JSON.parse(readFileSync(part('credentials.json'), 'utf8'));
    const [agent, phone] = [credentials.agent, credentials.phone].map((headers) => apiClient(hub.url, headers));

    const { items } = await ok(phone.get('/api/events?q=cafe'));
    expect(items).toMatchObject([{ id: 'ntf_withfile', title: 'Café 完了 🚀', session: { project: 'shop' } }]);
    expect((await ok(agent.get('/api/events/ask_answered'))).answer).toEqual({
      choice: 1,
      label: 'No',
      text: 'Not today',
    });
    const [proof] = (await ok(agent.get('/api/events/frm_answered'))).answer.values.proof;
    expect(Buffer.from(await (await fetch(proof.url)).arrayBuffer()).equals(sampleFile)).toBe(true);
    expect((await ok(phone.post('/api/events/frm_stillopen/cancel'))).state).toBe('cancelled');
    expect((await ok(agent.post('/api/events', { kind: 'send', message: 'New' }))).seq).toBeGreaterThan(items[0].seq);
    for (const path of ['workers', 'destinations', 'devices', 'inbox']) await ok(phone.get(`/api/${path}`));
  }

  test('in its embedded database opens', () =>
    expectWhole(({ home }) => {
      execFileSync('tar', ['-x', '-C', home], { input: brotliDecompressSync(readFileSync(part('database.tar.br'))) });
    }));

  test('in its backup restores', async () =>
    expectWhole((machine) => machine.json(['restore', part('hub.backup'), '--json']), {
      NOTIFY_DATABASE_URL: await createDatabase(inject('postgresUrl')),
    }));
});

import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { programPath } from '../../support/cli.ts';
import { type CliWorld, startCliWorld } from '../../support/cli-world.ts';

let world: CliWorld;
const client = new Client({ name: 'codex-mcp-client', version: '1.0.0' });

beforeAll(async () => {
  world = await startCliWorld();
  const { cwd, env } = world.machine;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [programPath(), 'mcp'], cwd, env }));
});
afterAll(async () => {
  await client.close();
  await world?.stop();
});

async function call(name: string, input: object, options?) {
  const { content, isError } = await client.callTool({ name, arguments: input }, options);
  return isError ? { error: content[0].text } : JSON.parse(content[0].text);
}

test('it offers six tools, and none runs a command', async () => {
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['send', 'ask', 'form', 'wait', 'cancel', 'status']);
  expect(await call('send', { message: 'Ready', 'action-cmd': 'Go::true' })).toEqual({
    error: expect.stringContaining('action-cmd'),
  });
});

test('an ask returns the answer, which is then reported collected', async () => {
  const asking = call('ask', { question: '-rf "it"?\x1b[2J', options: ['Yes', 'No'] });
  const { id, title, message, project } = await world.find(({ kind }) => kind === 'ask');
  expect([title, message, project]).toEqual(['Codex', '-rf "it"?\x1b[2J', 'shop']);
  await world.answer(id, { choice: 1 });
  expect(await asking).toMatchObject({ status: 'answered', id, answer: { label: 'No' } });
  await expect.poll(async () => (await call('status', { id })).receipt).toHaveProperty('collectedAt');
});

test('an unanswered form returns a pending id, which wait resumes', async () => {
  writeFileSync(join(world.machine.cwd, 'plan.svg'), '<svg xmlns="http://www.w3.org/2000/svg"/>');
  const fields = [
    { type: 'html', html: '<img src="{{asset:plan.svg}}">' },
    { type: 'number', key: 'count', label: 'How many?' },
  ];
  const { status, id } = await call('form', { title: 'Scale', fields, assets: ['plan.svg'], waitSeconds: 0 });
  expect(status).toBe('pending');
  expect((await world.seen(id)).assets).toHaveProperty(['plan.svg']);
  await world.answer(id, { values: { count: 3 } });
  expect(await call('wait', { id })).toEqual({ status: 'answered', id, answer: { values: { count: 3 } } });
});

test('a form warns of an address that its sandboxed block cannot load', async () => {
  const fields = [
    { type: 'html', sandbox: true, html: '<script src="https://example.com/plot.js"></script>' },
    { type: 'text', key: 'note' },
  ];
  const { id, warning } = await call('form', { title: 'Plot', fields, waitSeconds: 0 });
  expect(warning).toMatch(/fields\[0\]\.html: .* cannot load <script> from https:\/\/example\.com\..* with `assets`/);
  await call('cancel', { id });
});

test('an abandoned call leaves its question open, until cancel', async () => {
  const giveUp = new AbortController();
  const asking = call('ask', { question: 'Still there?', other: true }, { signal: giveUp.signal });
  const { id } = await world.find(({ message }) => message === 'Still there?');
  giveUp.abort();
  await expect(asking).rejects.toThrow();
  expect((await call('status', { id })).status).toBe('pending');
  await call('cancel', { id, reason: 'Found it' });
  expect(await call('wait', { id })).toMatchObject({ status: 'cancelled', note: expect.stringContaining('Found it') });
});

test('an optional text that is empty counts as left out', async () => {
  const empty = { title: '', url: '', image: '', key: '', dedupe: '', say: '', project: '', session: '' };
  expect(await call('send', { message: 'Ready', ...empty })).toMatchObject({ status: 'sent' });
  const [{ inputSchema }] = (await client.listTools()).tools;
  expect([inputSchema.required, inputSchema.properties.url.type]).toEqual([['message'], 'string']);
});

test('bad input is an error that names the cause', async () => {
  expect((await call('ask', { question: 'Go?', options: ['Yes'] })).error).toContain('2 or 3 labels');
  expect((await call('form', { title: 'T', fields: [{ type: 'select', key: 'a', label: 'A' }] })).error).toContain(
    'fields[0].options',
  );
});

test('it attaches only files whose real path is inside its working folder', async () => {
  const { root, cwd } = world.machine;
  mkdirSync(`${cwd}-other`);
  for (const path of [join(root, 'outside.png'), `${cwd}-other/near.png`, join(cwd, 'inside.png')])
    writeFileSync(path, 'picture');
  symlinkSync(join(root, 'outside.png'), join(cwd, 'link.png'));
  symlinkSync(root, join(cwd, 'up'));
  for (const path of [
    '../outside.png',
    join(root, 'outside.png'),
    '../shop-other/near.png',
    'link.png',
    'up/outside.png',
    '../missing.png',
  ]) {
    expect((await call('send', { message: 'Look', image: path })).error).toContain('inside the working folder');
    const fields = [{ type: 'text', key: 'a', label: 'A' }];
    expect((await call('form', { title: 'Look', fields, assets: [path] })).error).toContain(
      'inside the working folder',
    );
  }
  const { id } = await call('send', { message: 'Look', image: 'inside.png' });
  expect((await world.seen(id)).image).toContain('fil_');
});

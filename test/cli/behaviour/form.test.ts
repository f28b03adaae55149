import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mintId } from '../../../src/contract/ids.ts';
import { limits } from '../../../src/contract/limits.ts';
import { ok } from '../../support/api.ts';
import { type CliWorld, startCliWorld } from '../../support/cli-world.ts';
import { everyField, picture } from '../../support/form-specs.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world?.stop());

const run = (args: string[], options?) => world.machine.run(args, options);
const formOf = (fields, ...more: string[]) => ['form', '--title', 'Setup', '--fields', JSON.stringify(fields), ...more];
const write = (name: string, content) => writeFileSync(join(world.machine.cwd, name), content);
const nameField = [{ key: 'name', type: 'text' }];

test('a form prints its id and address, and a decline reaches the agent with its reason', async () => {
  const { code, stdout } = await run(formOf(everyField).slice(1), { program: 'ask-form' });
  const [, id, url] = /^FORM_ID=(frm_\w+)\n(\S+)\n$/.exec(stdout);
  expect([code, url]).toEqual([0, expect.stringContaining(`?form=${id}`)]);
  const form = await world.seen(id);
  expect([form.fields, form.expiresAt]).toEqual([everyField, undefined]);

  await ok(world.phone.post(`/api/events/${id}/cancel`, { reason: 'Use the defaults' }));
  expect(await run(['wait', id])).toMatchObject({
    code: 3,
    stdout: '',
    stderr: expect.stringContaining('Use the defaults'),
  });
});

test('a spec saved on Windows is read from a file or from stdin, and UTF-16 is named', async () => {
  const saved =
    '\ufeff{\r\n  // what to ask\r\n  "title": "Café",\r\n  "fields": [{"key": "name", "type": "Text"},],\r\n}\r\n';
  write('spec.json', saved);
  const clean = { title: 'Café', fields: nameField };
  expect(await world.machine.json(['form', '--fields-file', 'spec.json', '--dry-run'])).toMatchObject(clean);
  expect(await world.machine.json(['form', '--dry-run'], { input: saved })).toMatchObject(clean);
  expect(await run(['form'], { input: Buffer.from(saved, 'utf16le') })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Save it as UTF-8'),
  });
});

test('an asset reaches the phone, and a repeat under the same id is one form', async () => {
  write('plan é.svg', picture);
  const args = formOf(
    [{ type: 'html', html: '<img src="{{asset:plan é.svg}}">' }],
    '--asset',
    'plan é.svg',
    '--id',
    'frm_with_asset',
  );
  const first = await world.publish(args);
  expect(await (await fetch(first.assets['plan é.svg'])).text()).toBe(picture);
  expect((await world.publish(args)).seq).toBe(first.seq);
});

test('faulty assets are all listed, and nothing is sent', async () => {
  mkdirSync(join(world.machine.cwd, 'after'));
  for (const name of ['shot.png', 'after/shot.png', 'huge.mp4']) write(name, 'x');
  truncateSync(join(world.machine.cwd, 'huge.mp4'), limits.fileBytes + 1);
  const assets = ['shot.png', 'after/shot.png', 'huge.mp4', 'gone.png'].flatMap((path) => ['--asset', path]);
  const { code, stdout, stderr } = await run(
    formOf([{ type: 'markdown', text: '{{asset:shoot.png}}' }], ...assets, '--id', 'frm_never_sent'),
  );
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(
    /same name as shot\.png.*limit of 20 MB.*gone\.png: does not exist.*fields\[0\]\.text.*"shot\.png"\?/s,
  );
  expect((await world.phone.get('/api/events/frm_never_sent')).status).toBe(404);
});

test('--dry-run says what the sanitizer will strip, from inline blocks only', async () => {
  const blocks = [
    { type: 'html', html: '<p style="color:red">Kept <a href="https://example.com">whole</a></p><!-- a note -->' },
    { type: 'html', html: '<button onclick="go()">Go</button><img src="/tmp/shot.png" class="wide">' },
    { type: 'html', html: '<script>draw()</script>' },
  ];
  const { code, stdout, stderr } = await run(formOf(blocks, '--dry-run'));
  expect([code, JSON.parse(stdout).fields]).toEqual([0, blocks]);
  expect(stderr).toMatch(/^fields\[1\]\.html: the sanitizer will strip <button>, class on <img>, src on <img>\. .*\n$/);
});

test('uploads are saved on this machine, each apart and inside its folder, at the same paths every time', async () => {
  const { id } = await world.publish(
    formOf([
      { key: 'files', type: 'file' },
      { key: 'none', type: 'file' },
    ]),
  );
  const names = ['photo.png', 'photo.png', '../../../escape.txt', '..'];
  const files = names.map(() => mintId('file'));
  for (const [at, name] of names.entries()) {
    await ok(world.phone.call('PUT', `/api/files/${files[at]}?name=${encodeURIComponent(name)}`, `content ${at}`));
  }
  await world.answer(id, { values: { files } });

  const [answer, again] = await Promise.all([world.machine.json(['wait', id]), world.machine.json(['wait', id])]);
  expect(answer).toEqual({
    files: names.map((name) => ({ name, repoPath: expect.any(String), url: expect.any(String) })),
    none: [],
  });
  for (const [at, { repoPath, url }] of answer.files.entries()) {
    expect([isAbsolute(repoPath), again.files[at].repoPath]).toEqual([true, repoPath]);
    expect(relative(world.machine.env.NOTIFY_HOME, repoPath)).toMatch(new RegExp(`^uploads/${id}/${files[at]}/[^/]+$`));
    expect([readFileSync(repoPath, 'utf8'), await (await fetch(url)).text()]).toEqual([
      `content ${at}`,
      `content ${at}`,
    ]);
  }
});

test('--wait goes on to print the answers', async () => {
  const waiting = world.machine.start(formOf(nameField, '--wait', '--id', 'frm_waited_for', '--timeout', '1h'));
  expect((await world.answer('frm_waited_for', { values: { name: 'shop' } })).expiresAt).toBeDefined();
  expect(await waiting.exited).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^FORM_ID=.*\n.*\n\{"name":"shop"\}\n$/),
  });
});

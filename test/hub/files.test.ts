import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { storeFile } from '../../src/actions/files.ts';
import { mintId } from '../../src/contract/ids.ts';
import { KB, limits } from '../../src/contract/limits.ts';
import { fileUrl } from '../../src/http/file-url.ts';
import { fileChunks, files } from '../../src/store/schema/files.ts';
import { ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: typeof hub.agent;
beforeAll(async () => {
  hub = await startTestHub();
  phone = await hub.pair();
});
afterAll(() => hub.stop());

const dayMs = 86_400_000;
const put = (client, name, bytes, id = mintId('file')) =>
  client.call('PUT', `/api/files/${id}?name=${encodeURIComponent(name)}`, bytes);
const upload = (client, name, bytes = 'content') => ok(put(client, name, bytes));
const form = (content) => hub.agent.post('/api/events', { kind: 'form', title: 'Files', ...content });
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());
const block = [{ type: 'html', html: '<img src="{{asset:a.png}}">' }];

describe('storing', () => {
  test.each([0, 1, 128 * KB, 300 * KB + 7])('%d bytes come back as they were sent', async (size) => {
    const bytes = randomBytes(size);
    const file = await upload(hub.agent, 'data.bin', bytes);
    expect(file.size).toBe(size);
    expect((await bytesOf(await fetch(file.url))).equals(bytes)).toBe(true);
  });

  test('a repeat is harmless, even at once, and anything else under the id is a conflict', async () => {
    const id = mintId('file');
    const bytes = randomBytes(200 * KB);
    const replies = await Promise.all([1, 2, 3].map(() => put(hub.agent, 'a.png', bytes, id)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
    expect((await put(hub.agent, 'a.png', 'other', id)).status).toBe(409);
    expect((await put(phone, 'a.png', bytes, id)).status).toBe(409);
    expect((await bytesOf(await fetch(replies[0].body.url))).equals(bytes)).toBe(true);
  });

  test('a bad id or name, or too many bytes, is refused by name', async () => {
    expect((await put(hub.agent, 'a', 'x', 'ask_12345678')).body.error.path).toBe('id');
    expect((await put(hub.agent, '', 'x')).body.error.path).toBe('name');
    expect((await put(hub.agent, 'a\0b', 'x')).status).toBe(400);
    expect((await put(hub.anyone, 'a', 'x')).status).toBe(401);
    const { status, body } = await put(hub.agent, 'big', Buffer.alloc(limits.fileBytes + 1));
    expect([status, body.error.message]).toEqual([413, expect.stringContaining('20 MB')]);
  });

  test('an upload that breaks off, or passes the limit unannounced, leaves nothing', async () => {
    const { store } = hub.parts();
    const before = await store.db.$count(fileChunks);
    function* cut() {
      yield randomBytes(200 * KB);
      throw new Error('the connection dropped');
    }
    const attempt = (body) => storeFile(store, { id: mintId('file'), name: 'a', owner: 'hub', body }, Date.now());
    await expect(attempt(cut())).rejects.toThrow('dropped');
    await expect(attempt([randomBytes(200 * KB), Buffer.alloc(limits.fileBytes)])).rejects.toThrow('20 MB');
    expect(await store.db.$count(fileChunks)).toBe(before);
  });
});

describe('serving', () => {
  test('ranges are served as a video player asks for them', async () => {
    const bytes = randomBytes(300 * KB);
    const { url } = await upload(hub.agent, 'clip.mp4', bytes);
    const last = bytes.length - 1;
    const ranges = [
      ['0-1', 0, 1],
      ['131000-262200', 131_000, 262_200],
      ['300000-', 300_000, last],
      ['-10', last - 9, last],
      ['-999999', 0, last],
    ];
    for (const [range, start, end] of ranges) {
      const response = await fetch(url, { headers: { range: `bytes=${range}` } });
      expect([response.status, response.headers.get('content-range')]).toEqual([
        206,
        `bytes ${start}-${end}/${bytes.length}`,
      ]);
      expect((await bytesOf(response)).equals(bytes.subarray(start, end + 1))).toBe(true);
    }
    const outside = await fetch(url, { headers: { range: 'bytes=999999-' } });
    expect([outside.status, outside.headers.get('content-range')]).toEqual([416, `bytes */${bytes.length}`]);
    const head = await fetch(url, { method: 'HEAD' });
    expect([head.headers.get('accept-ranges'), head.headers.get('content-length')]).toEqual([
      'bytes',
      `${bytes.length}`,
    ]);
  });

  test.each([
    ['photo.PNG', 'image/png', 'inline'],
    ['plan.svg', 'image/svg+xml', 'attachment'],
    ['page.html', 'application/octet-stream', 'attachment'],
    ['code.js', 'application/octet-stream', 'attachment'],
    ['完了 "a"\r\nb.css', 'application/octet-stream', 'attachment'],
  ])('%j cannot run as the app', async (name, type, disposition) => {
    const response = await fetch((await upload(phone, name)).url);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': type,
      'content-disposition': `${disposition}; filename*=UTF-8''${encodeURIComponent(name)}`,
      'content-security-policy': "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
      'cross-origin-resource-policy': 'cross-origin',
    });
  });

  test('a file is read only by a live signature, its own agent or a device', async () => {
    const [file, another] = [await upload(hub.agent, 'a.txt'), await upload(hub.agent, 'b.txt')];
    const path = `/api/files/${file.id}`;
    const stale = fileUrl(hub.parts().signingKey, '', file.id, Date.now() - 8 * dayMs);
    const replies = await Promise.all([
      hub.agent.get(path),
      phone.get(path),
      hub.reader.get(path),
      hub.anyone.get(path),
      hub.anyone.get(stale),
      hub.anyone.get(path + new URL(another.url).search),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 404, 401, 401, 401]);
  });

  test("the frame's policy takes the app's address, and nothing that would add to it", async () => {
    const frame = (base) => hub.anyone.get(`/api/frame?base=${encodeURIComponent(base)}`);
    const policy = (await frame('https://hub.example/tools/')).headers.get('content-security-policy');
    expect(policy).toMatch(/^sandbox allow-scripts; default-src 'none';/);
    expect(policy).toContain('img-src data: blob: https://hub.example/tools/api/files/ ');
    expect((await frame('https://hub.example/; script-src *')).status).toBe(400);
  });

  test('the spec is published as JSON Schema', async () => {
    const schema = await ok(hub.anyone.get('/api/form.schema.json'));
    expect(schema.$schema).toContain('json-schema.org');
    expect(JSON.stringify(schema)).toContain('"const":"multiselect"');
  });
});

describe('attaching', () => {
  test("a form takes only its sender's files, and each only once", async () => {
    const [own, foreign] = [await upload(hub.agent, 'a.png'), await upload(hub.reader, 'a.png')];
    const refused = await form({ fields: block, assets: { 'a.png': own.id, 'b.png': foreign.id } });
    expect([refused.status, refused.body.error.path]).toEqual([400, 'assets.b.png']);
    const request = { id: mintId('form'), fields: block, assets: { 'a.png': own.id } };
    const event = await ok(form(request));
    expect(await (await fetch(event.assets['a.png'])).text()).toBe('content');
    expect((await form(request)).status).toBe(200);
    expect((await form({ ...request, id: undefined })).status).toBe(400);
  });

  test('asset URLs go into what a form shows, and not into what its answer is made of', async () => {
    const { id, url } = await upload(hub.agent, 'a.png');
    const written = '![A]({{asset:a.png}})';
    const shown = `![A](${url})`;
    const fields = [...block, { type: 'radio', key: 'pick', help: written, options: [written, 'B'], default: written }];
    expect(await ok(form({ message: written, fields, assets: { 'a.png': id } }))).toMatchObject({
      message: shown,
      fields: [
        { html: `<img src="${url}">` },
        { help: shown, options: [{ value: written, label: shown }, 'B'], default: written },
      ],
    });
  });

  test("an answer's files are checked, named, and opened to the form's agent", async () => {
    const { id } = await ok(form({ fields: [{ type: 'file', key: 'logo', accept: 'image/*' }] }));
    const answer = (file) => phone.post(`/api/events/${id}/answer`, { values: { logo: [file.id] } });
    const logo = await upload(phone, 'logo.png');
    for (const wrong of [await upload(phone, 'logo.pdf'), await upload(hub.reader, 'x.png'), { id: mintId('file') }]) {
      expect((await answer(wrong)).body.error.path).toBe('values.logo');
    }
    expect((await hub.agent.get(`/api/files/${logo.id}`)).status).toBe(404);
    expect((await ok(answer(logo))).answer.values).toEqual({
      logo: [{ id: logo.id, name: 'logo.png', size: 7, url: logo.url }],
    });
    expect((await answer(logo)).status).toBe(200);
    expect((await hub.agent.get(`/api/files/${logo.id}`)).status).toBe(200);
  });

  test('the files of one answer stop at 100 MB', async () => {
    const ids = Array.from({ length: 6 }, () => mintId('file'));
    const row = { owner: 'person', name: 'a.bin', size: limits.fileBytes, createdAt: Date.now() };
    await hub
      .parts()
      .store.db.insert(files)
      .values(ids.map((id) => ({ ...row, id, upload: id })));
    const { id } = await ok(form({ fields: [{ type: 'file', key: 'all' }] }));
    const answer = (all) => phone.post(`/api/events/${id}/answer`, { values: { all } });
    expect((await answer(ids)).body.error).toMatchObject({
      code: 'too_large',
      message: expect.stringContaining('100 MB'),
    });
    expect((await answer(ids.slice(1))).status).toBe(200);
  });
});

import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { type BrowserContext, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { ok } from '../support/api.ts';
import { bothSizes } from '../support/app-page.ts';
import { axeViolations, chromiumArgs, chromiumPath, sizes } from '../support/browser.ts';
import { startTestHub } from '../support/hub.ts';
import { tempFolder } from '../support/programs.ts';

const prefix = '/tools/hub';
const profile = tempFolder('chromium');
const proxy = { up: true, release: '', session: 'first', refused: [] };
let hub: Awaited<ReturnType<typeof startTestHub>>;
let context: BrowserContext;
let page: Page;
let base: string;

/** Serves the hub under a path, and only to a browser that has its login cookie. */
const server = createServer((incoming, outgoing) => {
  if (!proxy.up) return incoming.destroy();
  if (!incoming.url.startsWith(`${prefix}/`) || !incoming.headers.cookie?.includes(`login=${proxy.session}`)) {
    proxy.refused.push(incoming.url);
    return outgoing.writeHead(401, { 'content-type': 'text/html' }).end('<h1>Log in to the proxy</h1>');
  }
  const isWorker = incoming.url.endsWith('/service-worker.js');
  const options = { method: incoming.method, headers: isWorker ? {} : incoming.headers };
  const upstream = request(hub.url + incoming.url.slice(prefix.length), options, async (reply) => {
    if (isWorker) outgoing.setHeader('content-type', 'text/javascript').end((await text(reply)) + proxy.release);
    else reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  });
  incoming.pipe(upstream.on('error', () => outgoing.destroy()));
  outgoing.on('close', () => upstream.destroy());
});

const logIn = () => context.addCookies([{ name: 'login', value: proxy.session, url: new URL(base).origin }]);

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  base = `http://127.0.0.1:${server.address().port}${prefix}/`;
  [hub, context] = await Promise.all([
    startTestHub({ NOTIFY_PUBLIC_URL: base }),
    // Only a persistent context is judged for installing.
    chromium.launchPersistentContext(profile, {
      executablePath: chromiumPath(),
      args: chromiumArgs,
      reducedMotion: 'reduce',
    }),
  ]);
  await logIn();
  [page] = context.pages();
  await page.goto((await ok(hub.admin.post('/api/pairing-codes'))).url);
  await page.getByRole('button', { name: 'Pair' }).click();
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  await vi.waitUntil(() => page.evaluate(() => navigator.serviceWorker.controller?.state === 'activated'), 40_000);
});

beforeEach(async () => {
  proxy.up = true;
  await logIn();
});

afterAll(async () => {
  await context.close();
  server.close().closeAllConnections();
  await hub.stop();
  rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
});

test('it can be installed from under a path, behind a proxy that checks a cookie', async () => {
  const session = await context.newCDPSession(page);
  expect((await session.send('Page.getInstallabilityErrors')).installabilityErrors).toEqual([]);
  expect((await session.send('Page.getAppManifest')).manifest).toMatchObject({ startUrl: base, scope: base });
  expect(await page.evaluate(async () => (await navigator.serviceWorker.ready).scope)).toBe(base);
  expect(proxy.refused).toEqual([]);
});

test('it opens with the hub out of reach, and nothing of the API comes from a cache', async () => {
  proxy.up = false;
  server.closeAllConnections();
  await page.goto(`${base}?settings=`);
  await page.getByText('These settings are kept on the hub').waitFor();
  expect(
    await page.evaluate(() =>
      fetch('api/inbox').then(
        () => 'answered',
        () => 'failed',
      ),
    ),
  ).toBe('failed');
  const kept = await page.evaluate(async () => {
    const lists = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return lists.flat().map(({ url }) => url);
  });
  expect(kept.filter((url) => url.includes('/api/'))).toEqual([]);

  await page.reload();
  await page.getByRole('heading', { name: 'Settings' }).waitFor();
});

test("a reload reaches the proxy's login page once its session has ended", async () => {
  await page.goto(base);
  proxy.session = 'second';
  await page.reload();
  expect(await page.getByRole('heading').textContent()).toBe('Log in to the proxy');
});

test.each(bothSizes)('on a %s a new version is offered, waits for the person, and loses no draft', async (size) => {
  await page.setViewportSize(sizes[size].viewport);
  const form = await ok(
    hub.agent.post('/api/events', {
      kind: 'form',
      title: 'Notes',
      fields: [{ key: 'notes', label: 'Notes', type: 'textarea' }],
    }),
  );
  await page.goto(`${base}?form=${form.id}`);
  const notes = page.getByRole('textbox', { name: 'Notes' });
  await notes.fill('Half a thought');
  await page.evaluate(() => Object.assign(window, { oldVersion: true }));

  proxy.release += '\n// the next release';
  const offer = page.getByText('A new version is ready');
  await expect
    .poll(
      async () => {
        await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
        return offer.count();
      },
      { timeout: 40_000, interval: 500 },
    )
    .toBe(1);
  expect(await page.evaluate(() => 'oldVersion' in window)).toBe(true);
  expect(await axeViolations(page)).toEqual([]);

  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Reload' }).click()]);
  expect(await notes.inputValue()).toBe('Half a thought');
  expect(await page.evaluate(async () => (await navigator.serviceWorker.ready).waiting)).toBeNull();
});

import { randomBytes } from 'node:crypto';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { bearer, ok } from '../support/api.ts';
import { launchBrowser, openPage } from '../support/browser.ts';
import { startTestHub } from '../support/hub.ts';
import { documentedLocation, startNginx } from '../support/nginx.ts';
import { freePort } from '../support/programs.ts';
import { followStream } from '../support/stream.ts';

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

test.each([
  ['at the root', '', ''],
  ['under a path that it passes on', '/tools/hub', ''],
  ['under a path that it strips', '/tools/hub', '/'],
])('the app and the API work behind nginx %s', async (_name, path, upstreamPath) => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}${path}`;
  const hub = await startTestHub({ NOTIFY_PUBLIC_URL: url, NOTIFY_TRUSTED_PROXIES: '127.0.0.1' });
  const nginx = await startNginx(port, documentedLocation(`${path}/`, hub.url + upstreamPath));
  const page = await openPage(browser, { ...hub, url }, { cookie: false, path: null, serviceWorkers: 'allow' });
  onTestFinished(async () => {
    await page.context().close();
    await Promise.all([nginx.stop(), hub.stop()]);
  });
  const agent = bearer(url, hub.token);
  const faults: string[] = [];
  page.context().on('response', (reply) => {
    // The app finds out that it is not paired yet from a 401.
    const failed = reply.status() >= 400 && reply.status() !== 401;
    if (failed || !reply.url().startsWith(url)) faults.push(`${reply.status()} ${reply.url()}`);
  });

  const { code } = await ok(bearer(url, hub.adminToken).post('/api/pairing-codes'));
  await page.goto(`${url}#pair=${code}`);
  await page.getByRole('button', { name: 'Pair' }).click();
  await page.getByRole('heading', { name: 'Set up this device' }).waitFor();
  const places = await page.evaluate(async () => {
    const { href } = document.querySelector<HTMLLinkElement>('link[rel=manifest]');
    const manifest = await (await fetch(href)).json();
    await Promise.all(manifest.icons.map(({ src }) => fetch(new URL(src, href))));
    const { scope } = await navigator.serviceWorker.ready;
    return [scope, new URL(manifest.scope, href).href, new URL(manifest.start_url, href).href];
  });
  expect(places).toEqual(Array(3).fill(`${url}/`));

  const feed = await followStream(url, hub.reader.headers);
  const ask = await ok(agent.post('/api/events', { kind: 'ask', message: 'Deploy?', options: ['Ship it', 'Hold'] }));
  const wait = ok(agent.get(`/api/events/${ask.id}/wait?timeout=50`));
  expect(ask.url).toBe(`${url}/?ask=${ask.id}`);
  await expect.poll(() => feed.events().map(({ id }) => id)).toContain(ask.id);
  await page.getByText('Deploy?').first().waitFor();
  await page.goto(ask.url);
  await page.getByRole('button', { name: 'Ship it' }).click();
  expect((await wait).answer.label).toBe('Ship it');

  const bytes = randomBytes(1536 * 1024);
  const { attachment } = await ok(agent.call('PUT', '/builds?filename=build.bin', bytes));
  expect(attachment.url).toContain(`${url}/api/files/`);
  expect(Buffer.from(await (await fetch(attachment.url)).arrayBuffer()).equals(bytes)).toBe(true);
  expect(faults).toEqual([]);
});

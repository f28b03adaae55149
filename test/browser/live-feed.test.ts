import { describe, expect, test } from 'vitest';
import { bothSizes, button, expectCount, expectText, passTime, useApp } from '../support/app-page.ts';
import { axeViolations } from '../support/browser.ts';

const app = useApp();
const headlines = (page) => page.locator('main .event-row-headline').allInnerTexts();

describe.each(bothSizes)('on a %s', (size) => {
  test('offline, the last state stays readable, even after a reload, and nothing can be changed', async () => {
    await app.hub.send({ title: 'Earlier note' });
    const ask = await app.hub.ask({ message: 'Still here?' });
    const page = await app.open(size);
    await page.waitForFunction(() => localStorage['notify:/:snapshot']);
    await page.route(/\/api\//, (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway</h1>' }));
    await page.reload();

    await expectText(page.locator('.offline-bar'), /Offline. Read-only, as of \d/);
    await expectText(page.locator('main'), /Still here\?.*Earlier note/s);
    await page.locator('.bell').click();
    await page.locator('.tray .event-row').first().waitFor();
    const controls = page.getByTitle('Offline');
    const names = await controls.evaluateAll((all) =>
      all.map((each) => each.disabled && (each.ariaLabel ?? each.textContent)),
    );
    expect(names).toEqual(expect.arrayContaining(['Yes', 'No', 'Mark activity read']));
    expect(names).not.toContain(false);
    expect(await axeViolations(page)).toEqual([]);

    await app.other.post(`/api/events/${ask.id}/answer`, { choice: 0 });
    await page.unrouteAll();
    await expectText(page.locator('main'), 'Nobody is waiting on you');
    await expectCount(page.locator('.offline-bar'), 0);
  });

  test('the feed resumes after a lost connection, without a gap or a repeat', async () => {
    const page = await app.open(size);
    await app.hub.send({ title: '1' });
    await expect.poll(() => headlines(page)).toEqual(['1']);
    await page.context().setOffline(true);
    await expectCount(page.locator('.offline-bar'), 1);
    for (const title of ['2', '3']) await app.hub.send({ title });
    await page.context().setOffline(false);
    await app.hub.send({ title: '4' });
    await expect.poll(() => headlines(page)).toEqual(['4', '3', '2', '1']);
    await expectCount(button(page, 'Notifications: 4 unread'), 1);
  });

  test('behind a proxy that holds the stream back, it polls', async () => {
    const page = await app.open(size, '', async (blank) => {
      await blank.clock.install();
      await blank.route(/api\/stream/, () => {});
    });
    await app.hub.send({ title: 'Before the fallback' });
    await passTime(page, 4000);
    await expect.poll(() => headlines(page)).toEqual(['Before the fallback']);
    await app.hub.ask({ message: 'After it?' });
    await expectText(page.locator('.waiting-list'), 'After it?');
    expect(await page.locator('.offline-bar').count()).toBe(0);
  });

  test('it outlives a restart of the hub, and keeps what was being typed', async () => {
    const ask = await app.hub.ask({ other: true });
    const page = await app.open(size, `?ask=${ask.id}`);
    await page.getByLabel('Your answer').fill('Later');
    await app.hub.restart(() => expectCount(page.locator('.offline-bar'), 1));
    await button(page, 'Send').click();
    await expect.poll(async () => (await app.read(ask)).answer).toEqual({ text: 'Later' });
  });

  test('a revoked device is asked to pair, and forgets what it held', async () => {
    await app.hub.send({ title: 'Private' });
    const lost = await app.hub.pair(`Lost ${size}`);
    const [name, value] = lost.headers.cookie.split(/=(.*)/);
    const page = await app.open(size, '', (blank) => blank.context().addCookies([{ name, value, url: app.hub.url }]));
    await page.waitForFunction(() => localStorage['notify:/:snapshot']);
    await app.hub.admin.delete(`/api/devices/${lost.id}`);
    await expectText(page.locator('h1'), /Pair/);
    expect(await page.evaluate(() => JSON.stringify(localStorage) + document.body.textContent)).not.toContain(
      'Private',
    );
  });
});

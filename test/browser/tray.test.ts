import { describe, expect, test } from 'vitest';
import {
  bothSizes,
  button,
  drag,
  expectCount,
  expectText,
  passTime,
  recordPosts,
  setHidden,
  useApp,
} from '../support/app-page.ts';
import { axeViolations } from '../support/browser.ts';

const app = useApp();

async function openTray(size, prepare?) {
  const page = await app.open(size, '', async (blank) => {
    await blank.clock.install();
    await prepare?.(blank);
  });
  await page.locator('.bell').click();
  if (size === 'phone') await button(page, 'Expand').click();
  const tray = page.getByRole('complementary', { name: 'Tray' });
  await tray.waitFor();
  return { page, tray, rows: tray.locator('.event-row') };
}

const isCleared = async (event) => Boolean((await app.read(event)).clearedAt);

describe.each(bothSizes)('on a %s', (size) => {
  test('it counts in words, pins what needs you, groups the rest, and marks only activity read', async () => {
    const session = app.session();
    await app.sendMany(2, () => ({ session }));
    await app.hub.send({ title: 'Retrying', level: 'warning', selfHealing: true, session });
    const ask = await app.hub.ask();
    const { page, tray, rows } = await openTray(size, (blank) =>
      blank.addInitScript('navigator.setAppBadge = async (count) => { window.iconBadge = count }'),
    );
    const badge = page.locator('.bell .badge');
    await expectText(
      tray,
      new RegExp(`1 needs you · 3 earlier.*Needs attention \\(1\\)\\s+Deploy\\?.*${session.title}.*Retrying`, 's'),
    );
    expect(await button(rows.first(), 'Dismiss').count()).toBe(0);
    expect([await badge.getAttribute('data-count'), await badge.getAttribute('data-needs-you')]).toEqual(['4', 'true']);
    expect(await page.evaluate('iconBadge')).toBe(1);
    expect(await axeViolations(page)).toEqual([]);

    await button(tray, new RegExp(session.title)).click();
    await expectCount(rows, 1);
    await button(tray, 'Mark activity read').click();
    await expect.poll(() => tray.locator('h2').innerText()).toBe('1 needs you');

    await app.other.post(`/api/events/${ask.id}/answer`, { choice: 0 });
    await app.hub.send();
    await expect.poll(() => tray.locator('h2').innerText()).toBe('1 unread');
    expect(await badge.getAttribute('data-needs-you')).toBeNull();
    expect(await page.evaluate('iconBadge')).toBe(0);
  });

  test('it takes no focus, and Esc or Back closes it without leaving the page', async () => {
    const page = await app.open(size, '?search=');
    const tray = page.locator('.tray');
    await page.getByRole('searchbox').focus();
    for (const close of [() => page.keyboard.press('Escape'), () => page.goBack()]) {
      await page.locator('.bell').click();
      await tray.waitFor();
      expect(await page.evaluate(() => document.activeElement.getAttribute('type'))).toBe('search');
      await close();
      await expectCount(tray, 0);
      await expect.poll(() => page.evaluate(() => [location.search, history.state])).toEqual(['?search=', null]);
    }
    await page.locator('.bell').press('Enter');
    await expectCount(page.locator('.tray:focus'), 1);
    await page.keyboard.press('Escape');
    await expectCount(page.locator('.bell:focus'), 1);
  });

  test('a search goes on under it, and outlives its closing or a link followed from it', async () => {
    await app.hub.send({ title: 'Disk full' });
    const page = await app.open(size, '?search=');
    const tray = page.locator('.tray');
    const address = () => expect.poll(() => page.evaluate(() => [location.search, history.state]));
    async function typeUnderTray(words) {
      await page.locator('.bell').click();
      await tray.waitFor();
      await page.getByRole('searchbox').fill(words);
      await address().toEqual([`?search=${words}`, 'overlay']);
      expect(await tray.count()).toBe(1);
    }

    await typeUnderTray('disk');
    await page.goBack();
    await expectCount(tray, 0);
    await address().toEqual(['?search=disk', null]);
    expect(await page.getByRole('searchbox').inputValue()).toBe('disk');

    await typeUnderTray('full');
    await tray.getByRole('link', { name: 'Disk full' }).click();
    await expectText(page.locator('main h2'), 'Disk full');
    await page.goBack();
    expect(await page.getByRole('searchbox').inputValue()).toBe('full');
  });

  test('a row is dismissed by a swipe or a key, and reaches the hub only after the time to undo, though its setting is bad', async () => {
    const [note] = await app.sendMany(1);
    const { page, rows } = await openTray(size, (blank) =>
      blank.addInitScript(`localStorage['notify:/:undoWindow'] = '-1'`),
    );
    const clears = recordPosts(page, /inbox\/clear/);
    await rows.waitFor();
    await drag(page, rows, -90, 0);
    await expectCount(rows, 0);
    await button(page, 'Undo').click();
    await page.mouse.move(0, 0);
    await rows.getByRole('link').press('x');
    await expectCount(rows, 0);
    expect(clears).toEqual([]);
    await passTime(page, 8000);
    await expect.poll(() => isCleared(note)).toBe(true);
    expect(clears).toHaveLength(1);
  });

  test('the bulk clears keep what needs you and say so, and a hidden page sends its clear at once', async () => {
    const [read, unread] = await app.sendMany(2);
    await app.other.post('/api/inbox/seen', { level: 'glanced', ids: [read.id] });
    const ask = await app.hub.ask();
    const { page, tray, rows } = await openTray(size);
    await button(tray, 'More').click();
    await button(tray, 'Clear history…').click();
    await expectText(tray, 'Clear 1 read notification? This can’t be undone. 1 awaiting you will be kept.');
    expect(await axeViolations(page)).toEqual([]);
    await button(tray, 'Clear history').click();
    await expectCount(rows, 2);
    await expectText(page.locator('.flash'), '1 kept: still needs attention');

    await button(tray, 'More').click();
    await page.getByLabel('Time to undo').selectOption('30 seconds');
    await button(tray, 'Clear informational (1)').click();
    await expectCount(rows, 1);
    const later = await app.hub.send({ title: 'Came later' });
    await passTime(page, 9000);
    expect(await isCleared(unread)).toBe(false);
    await setHidden(page, true);
    await expect.poll(() => isCleared(unread)).toBe(true);
    expect([await isCleared(read), await isCleared(ask), await isCleared(later)]).toEqual([true, false, false]);
  });

  test('a long list is windowed and paged, and what arrives while scrolled waits behind a pill', async () => {
    await app.sendMany(120);
    const { page, tray, rows } = await openTray(size);
    await expectText(tray.locator('h2'), '120 unread');
    expect(await page.locator('.bell .badge').getAttribute('data-count')).toBe('99+');
    await button(tray, 'Load more').click();
    await expectCount(button(tray, 'Load more'), 0);
    await expectText(tray.locator('h2'), '120 unread');
    expect(await rows.count()).toBeLessThan(30);

    const before = await rows.allInnerTexts();
    await app.sendMany(2, () => ({ title: 'Fresh' }));
    await button(tray, '2 new').waitFor();
    expect(await rows.allInnerTexts()).toEqual(before);
    await button(tray, '2 new').click();
    await expectText(rows.first(), 'Fresh');
  });

  test('the Background tab has a row for a failure or a need, and one line for the rest', async () => {
    const [failed, asking, done, running] = [1, 2, 3, 4].map(() => app.session({ background: true }));
    await app.report(failed, 'failed');
    await app.hub.ask({ session: asking, purpose: 'permission' });
    await app.report(done, 'finished');
    await app.report(running, 'running');
    const { page, tray } = await openTray(size);
    await tray.getByRole('tab', { name: 'Background 2' }).click();
    const rows = tray.locator('.background-row');
    await expectText(rows, new RegExp(`${failed.title}.*Failed.*${asking.title}.*Needs approval.*Reply`, 's'));
    await expectText(tray, /1 completed OK today\s+1 running/);
    expect(await axeViolations(page)).toEqual([]);

    await rows.first().getByRole('link', { name: 'View output' }).click();
    await expectText(page.locator('h1'), failed.title);
    await expect.poll(async () => (await app.readSession(failed)).attention).toBeUndefined();
    for (const { id } of [asking, done, running]) await app.other.patch(`/api/sessions/${id}`, { background: false });
  });
});

test('on a desktop it overlays the page until it is pinned, and a pin is remembered', async () => {
  await app.hub.send();
  const page = await app.open('desktop');
  const pageWidth = async () => (await page.locator('.page').boundingBox()).width;
  const before = await pageWidth();
  await button(page, 'Open the tray').click();
  expect(await page.locator('.tray').boundingBox()).toMatchObject({ x: 880, width: 400 });
  expect(await pageWidth()).toBe(before);
  await button(page, 'Pin').click();
  await expect.poll(pageWidth).toBe(before - 400);
  await expect.poll(() => page.evaluate(() => history.state)).toBeNull();
  await page.reload();
  await page.locator('.tray .event-row a').click();
  await expectText(page.locator('h1'), 'Notification');
  expect(await pageWidth()).toBe(before - 400);
});

test('on a phone it is a sheet that its grabber expands and closes, and a side panel in landscape', async () => {
  const page = await app.open('phone');
  const tray = page.locator('.tray');
  const height = async () => Math.round((await tray.boundingBox()).height);
  await page.locator('.bell').click();
  await expect.poll(height).toBe(211);
  await drag(page, page.locator('.tray-grabber'), 0, -100);
  await expect.poll(height).toBe(717);
  await drag(page, page.locator('.tray-grabber'), 0, 200);
  await expectCount(tray, 0);

  await page.setViewportSize({ width: 844, height: 390 });
  await page.locator('.bell').click();
  await expect.poll(() => tray.boundingBox()).toEqual({ x: 484, y: 0, width: 360, height: 390 });
});

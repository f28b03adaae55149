import { describe, expect, test } from 'vitest';
import { ok } from '../support/api.ts';
import {
  bothSizes,
  button,
  drag,
  expectCount,
  expectText,
  passTime,
  recordPosts,
  setHidden,
  showKeyboard,
  useApp,
} from '../support/app-page.ts';
import { axeViolations } from '../support/browser.ts';

const app = useApp();
const failure = (title) => app.hub.send({ title, type: 'error' });

/** With a clock that the test can move on. */
async function openDeck(size, path = '', prepare?) {
  const page = await app.open(size, path, async (blank) => {
    await blank.clock.install();
    await prepare?.(blank);
  });
  return { page, toasts: page.locator('.toast'), chip: page.locator('.deck-chip') };
}

describe.each(bothSizes)('on a %s', (size) => {
  const cap = size === 'desktop' ? 3 : 1;

  test('the deck is capped, what needs you comes first and stays, and the rest time out', async () => {
    const { page, toasts } = await openDeck(size);
    await failure('Disk full');
    await expectCount(toasts, 1);
    await toasts.first().getByRole('link').focus();
    await app.sendMany(4);
    await expectCount(button(page, `+${5 - cap} more`), 1);
    expect(await toasts.count()).toBe(cap);
    await expectText(toasts.first(), 'Disk full');
    expect(await axeViolations(page)).toEqual([]);
    await passTime(page, 5000);
    expect(await button(page, 'Move all to tray (5)').count()).toBe(1);

    await page.locator('main').focus();
    await passTime(page, 4500);
    await expectCount(button(page, /more|Move all/), 0);
    await expectText(page.locator('.toast, .deck-chip'), 'Disk full');
  });

  test('"Move all to tray" calls no server, reaches another tab, and can be undone', async () => {
    const page = await app.open(size, '', (blank) =>
      blank.context().addInitScript(`localStorage['notify:/:pinnedCollapse'] = '"never"'`),
    );
    const tab = await app.openTab(page);
    const writes = recordPosts(page, /api\/(?!presence)/);
    const first = await failure('One');
    await failure('Two');
    await button(tab, 'Move all to tray (2)').waitFor();
    await button(page, 'Move all to tray (2)').click();
    for (const each of [page, tab]) await expectCount(each.locator('.toast'), 0);
    await expectText(page.locator('.flash'), 'Moved 2 to tray');
    await button(page, 'Undo').click();
    for (const each of [page, tab]) await expectCount(button(each, 'Move all to tray (2)'), 1);
    expect(writes).toEqual([]);

    await ok(app.other.post('/api/inbox/seen', { level: 'engaged', ids: [first.id] }));
    await expect.poll(() => page.locator('.toast strong').allInnerTexts()).toEqual(['Two']);
  });

  test('a toast is dismissed by its control, a swipe or a key, and stays in the tray', async () => {
    const { page, toasts } = await openDeck(size);
    for (const dismiss of [
      () => button(toasts, 'Tray').click(),
      () => drag(page, toasts, -80, 0),
      () => toasts.getByRole('link').press('Delete'),
    ]) {
      await failure('Broken');
      await expectCount(toasts, 1);
      await dismiss();
      await expectCount(toasts, 0);
    }
    expect(new URL(page.url()).search).toBe('');
    await expectCount(button(page, 'Notifications: 3 need you'), 1);
  });

  test('a toast never covers the field being typed in', async () => {
    const fields = Array.from({ length: 12 }, (_, index) => ({
      type: 'text',
      key: `f${index}`,
      label: `Field ${index}`,
    }));
    const form = await ok(app.hub.agent.post('/api/events', { kind: 'form', title: 'Long', fields }));
    const { page, toasts, chip } = await openDeck(size, `?form=${form.id}`);
    for (const title of ['One', 'Two', 'Three']) await failure(title);
    await expectText(page.locator('.deck, .deck-chip'), /\(3\)|\+2/);
    for (const index of [0, 2, 4, 6, 11]) {
      const field = page.getByLabel(`Field ${index}`, { exact: true });
      await field.focus();
      await expect
        .poll(async () => {
          const box = await field.boundingBox();
          const covers = await Promise.all((await toasts.or(chip).all()).map((each) => each.boundingBox()));
          return covers.some(
            (over) => over.x < box.x + box.width && over.y < box.y + box.height && over.y + over.height > box.y,
          );
        })
        .toBe(false);
    }
  });

  test('history never replays, a backlog is one summary, and quiet mode lets through only what needs you', async () => {
    await app.sendMany(20);
    const { page, toasts } = await openDeck(size);
    await expectCount(button(page, 'Notifications: 20 unread'), 1);
    expect(await toasts.count()).toBe(0);

    await setHidden(page, true);
    await page.route(/api\/inbox$/, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, json: { ...(await response.json()), now: new Date(Date.now() + 600_000) } });
    });
    await page.context().setOffline(true);
    await expectCount(page.locator('.offline-bar'), 1);
    await app.sendMany(6);
    await failure('Missed this');
    await page.context().setOffline(false);
    await expect
      .poll(() => toasts.allInnerTexts())
      .toEqual([expect.stringMatching(/7 new while you were away\s+1 needs you/)]);
    await page.unrouteAll({ behavior: 'wait' });
    await setHidden(page, false);

    await toasts.getByRole('button').first().click();
    if (size === 'phone') await button(page, 'Expand').click();
    await button(page, 'Quiet mode').click();
    await app.visit(page, '');
    await app.hub.send({ title: 'Routine' });
    await failure('Urgent');
    await expect.poll(() => page.locator('.toast strong').allInnerTexts()).toEqual(['Urgent']);
    expect(await button(page, /Move all/).count()).toBe(0);
  });

  test('what the policy silences raises no toast, and home says that it is paused', async () => {
    await ok(app.other.patch('/api/settings/policy', { paused: true }));
    const { page, toasts } = await openDeck(size);
    await expectText(page.locator('main'), 'Pushes are paused');
    await failure('Hushed');
    await expectText(page.locator('main'), 'Hushed');
    expect(await toasts.count()).toBe(0);
    await ok(app.other.patch('/api/settings/policy', { paused: false }));
  });

  test("a toast leaves home's first question clear", async () => {
    await app.hub.ask({ session: app.session() });
    const { page, toasts, chip } = await openDeck(size);
    const card = page.locator('.waiting-list article');
    await card.waitFor();
    await failure('Disk full');
    await expectText(size === 'phone' ? chip : toasts, 'Disk full');
    expect(await toasts.count()).toBe(size === 'phone' ? 0 : 1);
    await card.locator('.byline a').click({ trial: true });
    expect(await axeViolations(page)).toEqual([]);
  });
});

test('a question that arrives on home has a toast only until its card has been in view', async () => {
  const { page, toasts, chip } = await openDeck('phone');
  await page.getByText('Nobody is waiting on you').waitFor();
  const cards = page.locator('.waiting-list article');
  for (const count of [1, 2, 3, 4]) {
    await app.hub.ask({ message: `Question ${count}?`, other: true });
    await expectCount(cards, count);
  }
  await expect.poll(() => toasts.or(chip).allInnerTexts()).toEqual(['Question 4?']);
  await cards.last().scrollIntoViewIfNeeded();
  await expectCount(toasts.or(chip), 0);
});

test("on a phone the header's buttons stay put as a chip comes, and a toast leaves a newly opened page clear", async () => {
  const { page, toasts, chip } = await openDeck('phone');
  const settings = page.getByRole('link', { name: 'Settings' });
  const before = await settings.boundingBox();
  await failure('Disk full');
  await expectCount(toasts, 1);
  await settings.click();
  await page.getByRole('link', { name: 'Back' }).click();
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  expect([await toasts.count(), await chip.innerText()]).toEqual([0, 'Disk full']);
  expect(await settings.boundingBox()).toEqual(before);
});

test('on a phone a pinned toast shrinks to a chip after the set delay, and a bad setting falls back', async () => {
  const { page, toasts, chip } = await openDeck('phone', '', (blank) =>
    blank.addInitScript(`localStorage['notify:/:pinnedCollapse'] ??= '{"broken'`),
  );
  await failure('Disk full');
  await expectCount(toasts, 1);
  await passTime(page, 8000);
  await expectText(chip, 'Disk full');
  expect(await axeViolations(page)).toEqual([]);
  await chip.tap();
  await expectCount(toasts, 1);

  await page.locator('.bell').tap();
  await button(page, 'Expand').tap();
  await button(page, 'More').tap();
  await page.getByLabel('Shrink a phone’s toast after').selectOption('Never');
  await app.visit(page, '');
  await failure('Still here');
  await expectCount(toasts, 1);
  await passTime(page, 10_000);
  expect(await toasts.count()).toBe(1);
});

test('with the keyboard open there is only a chip, and the tray hangs from the top', async () => {
  const { page, toasts, chip } = await openDeck('phone', '?search=');
  await page.getByRole('searchbox').focus();
  await showKeyboard(page);
  await failure('Disk full');
  await expectText(chip, 'Disk full');
  expect(await toasts.count()).toBe(0);
  await chip.tap();
  const box = await page.locator('.tray').boundingBox();
  expect(box.y).toBe(0);
  expect(box.height).toBeLessThan(844 - 336);
  expect(await page.evaluate(() => document.activeElement.getAttribute('type'))).toBe('search');
});

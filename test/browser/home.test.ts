import { expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { button, expectCount, expectText, setHidden, useApp } from '../support/app-page.ts';

const app = useApp();

test('home is drawn once, with the checklist, a pause and the first command, though they come last', async () => {
  await ok(app.other.patch('/api/settings/policy', { paused: true }));
  onTestFinished(() => app.other.patch('/api/settings/policy', { paused: false }));
  await app.hub.ask({ purpose: 'permission', detail: { format: 'shell', text: 'rm -rf build' } });
  const page = await app.open('phone', '', async (blank) => {
    const history = blank.waitForResponse(/api\/events\?/);
    await blank.route(/checklist-.*js$|settings\/policy$/, (route) => history.then(() => route.continue()));
    await blank.addInitScript(`new MutationObserver(() => {
      if (document.querySelector('.waiting-list')) window.firstText ??= document.querySelector('main').textContent;
    }).observe(document, { subtree: true, childList: true })`);
  });
  await expect
    .poll(() => page.evaluate('window.firstText'))
    .toMatch(/rm -rf build.*Pushes are paused.*Set up this device/s);
});

test('the back arrow returns to the same place in home, and from a result to its search', async () => {
  const sessions = Array.from({ length: 12 }, () => app.session());
  for (const session of sessions) await app.report(session, 'running');
  await app.hub.send({ title: 'Certificate renewed' });
  const page = await app.open('phone');
  const back = page.getByRole('link', { name: 'Back', exact: true });
  const row = page.locator('.session-row').last();
  await row.scrollIntoViewIfNeeded();
  const scrolled = await page.evaluate('scrollY');
  expect(scrolled).toBeGreaterThan(0);
  await row.click();
  await back.click();
  await expect.poll(() => page.evaluate('scrollY')).toBe(scrolled);

  await app.visit(page, '?search=&level=info');
  await page.getByRole('searchbox').blur();
  await page.keyboard.press('/');
  expect(await page.evaluate('document.activeElement.type')).toBe('search');
  await page.getByText('Certificate renewed').click();
  await page.getByRole('heading', { name: 'Certificate renewed' }).waitFor();
  await back.click();
  await expect.poll(() => new URL(page.url()).search).toBe('?search=&level=info');
});

test('while requests hang, the saved state is shown read-only, until the hub answers', async () => {
  await app.hub.ask({ message: 'Ship it?' });
  const page = await app.open('phone', '', (blank) => blank.clock.install());
  await page.clock.runFor(2000);
  await expect.poll(() => page.evaluate(`localStorage['notify:/:snapshot']`)).toContain('Ship it?');
  const hanging = [];
  await page.route(/\/api\//, (route) => hanging.push(route));
  await Promise.all([page.waitForRequest(/api\/inbox/), page.reload()]);
  await page.clock.runFor(3000);
  await expectText(page.locator('.page'), /Offline.*Ship it\?/s);
  expect(await button(page, 'Yes').isDisabled()).toBe(true);

  await page.route(/\/api\//, (route) => route.continue());
  await Promise.allSettled(hanging.map((route) => route.continue()));
  await expectCount(page.locator('.offline-bar'), 0);
  await button(page, 'Yes').click();
  await expectText(page.locator('main'), 'not collected');
});

test('"See all" opens the tray at its full height', async () => {
  await app.hub.send();
  const page = await app.open('phone');
  await button(page, 'See all').click();
  await expectCount(page.locator('.tray[data-layout=expanded]'), 1);
});

test('news that notifications have stopped moves nothing, until it is asked for', async () => {
  for (const session of [app.session(), app.session()]) await app.report(session, 'running');
  const page = await app.open('phone', '', (blank) =>
    blank.addInitScript(`localStorage['notify:/:push'] = '"on"';
      localStorage['notify:/:checklist-hidden'] = 'true';
      Object.defineProperty(Notification, 'permission', { get: () => window.permission ?? 'granted' })`),
  );
  const row = page.locator('.session-row').first();
  const before = await row.boundingBox();
  await page.evaluate(`window.permission = 'denied'`);
  await setHidden(page, true);
  await setHidden(page, false);
  await page.getByText('Notifications have stopped').waitFor();
  expect(await row.boundingBox()).toEqual(before);

  await button(page, 'Show').click();
  await expectText(page.locator('main'), /Notifications have stopped.*blocked for this site/s);
  await expectCount(page.locator('.flash'), 0);
});

test('a session opens at the top of its form, though the fields come later', async () => {
  const session = app.session();
  await app.sendMany(8, () => ({ session }));
  const fields = Array.from({ length: 12 }, (_, at) => ({ key: `q${at}`, label: `Question ${at}`, type: 'text' }));
  await ok(app.hub.agent.post('/api/events', { kind: 'form', title: 'Release details', fields, session }));
  const page = await app.open('phone', `?session=${session.id}`, (blank) =>
    blank.route(/form-view-.*js$/, async (route) => {
      await blank.waitForFunction('scrollY > 0');
      await route.continue();
    }),
  );
  await page.getByLabel('Question 11').waitFor();
  await expect.poll(async () => (await page.locator('[data-open]').boundingBox()).y).toBeLessThan(200);

  await page.mouse.move(200, 400);
  await page.mouse.wheel(0, -10_000);
  await expect.poll(() => page.evaluate('scrollY')).toBe(0);
  await app.hub.send({ title: 'One more', session });
  await page.getByRole('heading', { name: 'One more' }).waitFor();
  await page.evaluate('new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))');
  expect(await page.evaluate('scrollY')).toBe(0);
});

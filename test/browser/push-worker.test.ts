import { describe, expect, test } from 'vitest';
import { ok } from '../support/api.ts';
import { bothSizes } from '../support/app-page.ts';
import { launchPushChromium } from '../support/push-chromium.ts';
import { patiently, usePushWorld } from '../support/push-world.ts';

describe('the service worker', { timeout: 120_000 }, () => {
  const world = usePushWorld(launchPushChromium);
  const ask = (...words: string[]) => world.shown(['ask', '--background', '--timeout', '1h', ...words]);
  const latest = () => world.daemon.notices().at(-1);
  const openApp = (path = '', size?) => world.browser.open(`${world.cli.hub.url}/${path}`, size);

  test("shows the first run's test, whose report ends the checklist", async () => {
    await openApp();
    const [tab] = await world.browser.tabs();
    await world.browser.click('Send a test');
    await tab.getByRole('heading', { name: 'Set up this device' }).waitFor({ state: 'detached' });
    await world.daemon.shows(1);
    expect(await world.destination()).toMatchObject({ health: 'ok', confirmedAt: expect.any(String) });
  });

  test('shows each of four pushes while a window has the focus', async () => {
    await openApp('?settings=');
    const [tab] = await world.browser.tabs();
    expect(await tab.evaluate(() => document.hasFocus())).toBe(true);
    await Promise.all([1, 2, 3, 4].map((step) => world.shown(['send', `Step ${step}`])));
    await world.daemon.shows(4);
  });

  test("sets the app's badge from the push itself", async () => {
    const { browser } = world;
    await browser.open(world.cli.hub.url);
    const worker = browser.context.serviceWorkers().at(-1);
    await worker.evaluate('navigator.setAppBadge = async (count) => { self.badge = count }');
    const data = { id: 'ntf_unknownhere', kind: 'send', level: 'info' };
    await browser.deliver(
      JSON.stringify({ notification: { title: 'Built', body: '', tag: data.id, app_badge: 7, data } }),
    );
    await expect.poll(() => worker.evaluate('self.badge'), patiently).toBe(7);
  });

  test('shows something for a push that it cannot read', async () => {
    await world.browser.deliver('not JSON');
    await expect
      .poll(latest, patiently)
      .toMatchObject({ title: 'notify', body: expect.stringContaining('Open the app') });
  });

  test('lists three choices in the text, and opens the ask from "Choose…"', async () => {
    const { id } = await ask('Which database?', 'SQLite', 'Postgres', 'MySQL');
    await expect.poll(() => latest().body).toMatch(/SQLite.*Postgres.*MySQL/s);
    await world.daemon.press('Choose…');
    await expect.poll(world.tabUrls, patiently).toEqual([`${world.cli.hub.url}/?ask=${id}`]);
    await world.browser.click('MySQL');
    expect((await world.cli.machine.run(['wait', id])).stdout).toBe('MySQL\n');
  });

  test('says that a tap came too late, and what had been decided', async () => {
    const { id } = await ask('Merge?', 'Yes', 'No');
    await world.browser.stopWorker();
    await world.cli.answer(id, { choice: 0 });
    await world.daemon.press('No');
    await expect.poll(latest, patiently).toMatchObject({
      title: 'Too late: “No”',
      body: expect.stringMatching(/already answered .*Yes.* on Phone.*Merge\?/s),
    });
    expect((await world.cli.seen(id)).answer.label).toBe('Yes');
  });

  test('says that a tap was not sent while the hub was down, and sends it on "Try again"', async () => {
    const { id } = await ask('Restart?', 'Now', 'Later');
    await world.cli.hub.kill('SIGTERM');
    try {
      await world.daemon.press('Later');
      await expect.poll(latest, patiently).toMatchObject({ title: 'Not sent: “Later”' });
    } finally {
      await world.cli.hub.start();
    }
    await world.daemon.press('Try again');
    expect((await world.cli.machine.run(['wait', id])).stdout).toBe('Later\n');
  });

  test('closes what was answered elsewhere at the next push, and leaves what is pending', async () => {
    const [answered] = [await ask('First?', 'A1', 'B1'), await ask('Second?', 'A2', 'B2')];
    await world.daemon.shows(2);
    await world.cli.answer(answered.id, { choice: 0 });
    await world.shown(['send', 'Built']);
    const [worker] = world.browser.context.serviceWorkers();
    const bodies = () =>
      worker.evaluate(async () => (await registration.getNotifications()).map(({ body }) => body).join());
    await expect.poll(bodies, patiently).not.toContain('First?');
    expect(await bodies()).toMatch(/Second\?.*Built|Built.*Second\?/s);
  });

  test.each(bothSizes)(
    'closes what was answered elsewhere when the app opens on a %s, and while it is open',
    async (size) => {
      const [first, second] = [await ask('First?', 'A', 'B'), await ask('Second?', 'A', 'B')];
      await world.cli.answer(first.id, { choice: 0 });
      await openApp('', size);
      await world.daemon.shows(1);
      await world.cli.answer(second.id, { choice: 0 });
      await world.daemon.shows(0);
    },
  );

  test('marks a send seen when it is clicked', async () => {
    const { id } = await world.shown(['send', '--type', 'error', 'The build broke']);
    await world.daemon.clickBody();
    await expect.poll(async () => (await world.cli.seen(id)).needsYou, patiently).toBe(false);
    await expect.poll(world.tabUrls, patiently).toHaveLength(1);
  });

  test('replaces a subscription that the push service has disowned, when the app next opens', async () => {
    const dead = world.browser.held().subscription;
    dead.fail(410);
    await world.cli.publish(['send', 'Into the void']);
    await expect.poll(world.destination, patiently).toMatchObject({ health: 'dead' });

    await openApp('?settings=');
    await expect.poll(async () => (await world.destination()).health, patiently).not.toBe('dead');
    expect(world.browser.held().subscription).not.toBe(dead);
    await world.shown(['send', 'Mended']);
  });

  test('replaces a subscription that was made for another key, and the hub drops the old endpoint', async () => {
    const old = world.browser.held();
    old.key[1] ^= 1;
    const received = old.subscription.received.length;
    const before = await world.enrolments();
    await openApp('?settings=');
    await expect.poll(world.enrolments, patiently).toBe(before + 1);

    await world.shown(['send', 'With the new key']);
    expect(world.browser.held().subscription).not.toBe(old.subscription);
    expect(old.subscription.received).toHaveLength(received);
    expect((await ok(world.cli.hub.admin.get('/api/destinations'))).items).toHaveLength(1);
  });

  test('a permission that is taken away is told to the person and the hub, and push returns with it', async () => {
    const { context, tabs } = world.browser;
    await context.clearPermissions();
    await openApp();
    await (await tabs())[0].getByRole('heading', { name: 'Notifications have stopped' }).waitFor();
    await expect.poll(world.destination, patiently).toBeUndefined();

    await context.grantPermissions(['notifications']);
    await expect.poll(world.destination, patiently).toBeDefined();
  });
});

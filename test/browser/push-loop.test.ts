import { describe, expect, test } from 'vitest';
import { launchPushChromium } from '../support/push-chromium.ts';
import { launchPushFirefox } from '../support/push-firefox.ts';
import { patiently, usePushWorld } from '../support/push-world.ts';

const browsers = { Firefox: launchPushFirefox, Chromium: launchPushChromium };

describe.each(Object.keys(browsers))(
  'from the agent to a notification and back, in %s',
  { timeout: 120_000 },
  (name) => {
    const world = usePushWorld(browsers[name]);

    test('a click on a button answers the ask, with the app closed, and `notify wait` prints the label', async () => {
      const { cli, daemon } = world;
      const ask = await world.shown([
        'ask',
        '--background',
        '--timeout',
        '1h',
        'Deploy 完了 🚀?',
        'Ship it',
        'Hold back',
      ]);
      const waiting = cli.machine.start(['wait', ask.id]);
      await expect.poll(() => daemon.notices().at(-1)?.body).toContain('Deploy 完了 🚀?');

      await daemon.press('Hold back');

      expect(await waiting.exited).toMatchObject({ code: 0, stdout: 'Hold back\n' });
      const { receipt } = await cli.seen(ask.id);
      expect(receipt).toMatchObject({ answeredBy: (await world.destination()).name, collectedAt: expect.any(String) });
      await daemon.shows(0);
      expect(await world.tabUrls()).toEqual([]);
    });

    test('a click on a form opens it, and `notify wait` prints what was filled in', async () => {
      const { cli, daemon, browser } = world;
      const fields = JSON.stringify([{ key: 'name', label: 'Project name', type: 'text', required: true }]);
      const form = await world.shown(['form', '--title', 'Project setup', '--fields', fields]);
      const waiting = cli.machine.start(['wait', form.id]);

      await daemon.clickBody();
      await expect.poll(world.tabUrls, patiently).toEqual([`${cli.hub.url}/?form=${form.id}`]);
      await browser.fill('.form input', 'Café');
      await browser.click('Submit');

      expect(await waiting.exited).toMatchObject({ code: 0, stdout: '{"name":"Café"}\n' });
    });

    test('a click with the app open goes to the form in that window', async () => {
      const { cli, daemon, browser } = world;
      await browser.open(`${cli.hub.url}/?settings=`);
      const form = await world.shown(['form', '--title', 'Release', '--fields', '[{"key":"notes","type":"text"}]']);
      const [tab] = await browser.tabs();

      await daemon.clickBody();

      await expect.poll(() => tab.evaluate(() => location.search), patiently).toBe(`?form=${form.id}`);
      expect(await browser.tabs()).toHaveLength(1);
    });

    test('push is turned off and on again in Settings', async () => {
      const { cli, daemon, browser } = world;
      await browser.open(`${cli.hub.url}/?settings=devices`);
      await browser.click('Turn off notifications here');
      await expect.poll(world.destination, patiently).toBeUndefined();

      await browser.click('Turn on notifications');
      await expect.poll(world.destination, patiently).toBeDefined();
      await world.shown(['send', 'Back again']);
      await daemon.shows(1);
    });

    if (name === 'Firefox') {
      test('the service worker subscribes again by itself when the push service drops it', async () => {
        const before = await world.enrolments();
        world.browser.forgetSubscriptions();
        await expect.poll(world.enrolments, patiently).toBeGreaterThan(before);
        await world.shown(['send', 'Still here']);
        await world.daemon.shows(1);
      });
    }
  },
);

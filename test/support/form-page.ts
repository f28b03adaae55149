import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { mintId } from '../../src/contract/ids.ts';
import { ok } from './api.ts';
import { launchBrowser, openPage } from './browser.ts';
import { startTestHub } from './hub.ts';

const require = createRequire(import.meta.url);
const chartScript = join(require.resolve('chart.js'), '../chart.umd.js');

/** A hub and a browser for one test file, and a way to put a form on the screen. */
export function useFormPages() {
  let browser: Browser;
  const world = {
    hub: undefined as Awaited<ReturnType<typeof startTestHub>>,

    /** `assets` are contents by name. */
    async publish(fields, { assets = {}, ...more } = {}) {
      const ids = {};
      for (const [name, content] of Object.entries(assets)) {
        ids[name] = (await ok(world.hub.agent.call('PUT', `/api/files/${mintId('file')}?name=${name}`, content))).id;
      }
      return ok(
        world.hub.agent.post('/api/events', { kind: 'form', title: 'Project setup', fields, assets: ids, ...more }),
      );
    },

    /** Nothing leaves this machine: the CDN is answered from the chart.js package, and other sites not at all. */
    async open(form, options = {}) {
      const page = await openPage(browser, world.hub, { ...options, path: null });
      await page
        .context()
        .route(/^https:/, (route) =>
          route.request().url() === 'https://cdn.jsdelivr.net/npm/chart.js'
            ? route.fulfill({ path: chartScript })
            : route.abort(),
        );
      await page.goto(`./?form=${form.id}`);
      await page.locator('.form').first().waitFor();
      return page;
    },

    read: (form) => ok(world.hub.agent.get(`/api/events/${form.id}`)),

    async answerOf(form) {
      return (await ok(world.hub.agent.get(`/api/events/${form.id}/wait?timeout=20`))).answer?.values;
    },
  };
  beforeAll(async () => {
    [world.hub, browser] = await Promise.all([startTestHub(), launchBrowser()]);
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  afterAll(() => Promise.all([browser.close(), world.hub.stop()]));
  return world;
}

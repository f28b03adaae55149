import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { ok } from './api.ts';
import { launchBrowser, openPage, type Size } from './browser.ts';
import { startTestHub } from './hub.ts';

export const bothSizes: Size[] = ['phone', 'desktop'];

type TestHub = Awaited<ReturnType<typeof startTestHub>>;

/** A hub and a browser for one test file. Each test starts with an empty inbox, and fails on an error in a page. */
export function useApp() {
  let browser: Browser;
  let count = 0;
  const errors: string[] = [];

  function watch(page: Page) {
    page.on('pageerror', (error) => errors.push(error.stack || String(error)));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
  }

  /** Resolves once the page follows the feed, so that what is published next is new to it. */
  async function visit(page: Page, path: string) {
    await Promise.all([page.waitForRequest(/api\/stream/), page.goto(`./${path}`)]);
    return page;
  }

  const app = {
    hub: undefined as TestHub,
    /** Another paired device. */
    other: undefined as Awaited<ReturnType<TestHub['pair']>>,
    visit,

    async open(size: Size, path = '', prepare?: (page: Page) => Promise<unknown>) {
      const page = await openPage(browser, app.hub, { size, path: null });
      watch(page);
      await prepare?.(page);
      return visit(page, path);
    },

    async openTab(beside: Page, path = '') {
      const page = await beside.context().newPage();
      watch(page);
      return visit(page, path);
    },

    /** A session that no other test uses, in a project of its own unless one is given. */
    session(facts = {}) {
      count++;
      return {
        id: `session-${count}`,
        title: `Task ${count}`,
        project: `project-${count}`,
        agent: 'Claude Code',
        host: 'laptop',
        ...facts,
      };
    },

    report: ({ id, ...facts }, state, more = {}) =>
      ok(app.hub.agent.post(`/api/sessions/${id}`, { ...facts, at: Date.now(), state, ...more })),

    read: ({ id }) => ok(app.other.get(`/api/events/${id}`)),
    readSession: ({ id }) => ok(app.other.get(`/api/sessions/${id}`)),

    async sendMany(total: number, fields = (_index: number) => ({})) {
      return Promise.all(
        Array.from({ length: total }, (_, index) => app.hub.send({ title: `Note ${index}`, ...fields(index) })),
      );
    },
  };

  async function emptyInbox() {
    const { needsYou } = await ok(app.other.get('/api/inbox'));
    for (const { id, state } of needsYou) if (state === 'pending') await app.other.post(`/api/events/${id}/cancel`);
    await ok(app.other.post('/api/inbox/seen', { level: 'engaged' }));
    await ok(app.other.post('/api/inbox/clear', { what: 'informational' }));
  }

  beforeAll(async () => {
    [app.hub, browser] = await Promise.all([startTestHub(), launchBrowser()]);
    app.other = await app.hub.pair('Tablet');
    // Pairing is announced in the inbox, so the browser's is done before it is emptied.
    await (await openPage(browser, app.hub, { path: null })).close();
    await emptyInbox();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    await emptyInbox();
    if (errors.length) throw new Error(errors.splice(0).join('\n'));
  });
  afterAll(() => Promise.all([browser.close(), app.hub.stop()]));
  return app;
}

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole('button', { name, exact: true });
}

export function expectCount(locator: Locator, count: number) {
  return expect.poll(() => locator.count()).toBe(count);
}

export function expectText(locator: Locator, text: string | RegExp) {
  return expect.poll(async () => (await locator.allInnerTexts()).join('\n')).toMatch(text);
}

export async function drag(page: Page, from: Locator, x: number, y: number) {
  const box = await from.boundingBox();
  const start = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(start.x + x, start.y + y, { steps: 6 });
  await page.mouse.up();
  await page.mouse.move(0, 0);
}

/** A headless browser has no soft keyboard, so this shrinks the visual viewport as one does. */
export function showKeyboard(page: Page, heightPx = 336) {
  return page.evaluate((covered) => {
    Object.defineProperty(visualViewport, 'height', { value: innerHeight - covered, configurable: true });
    visualViewport.dispatchEvent(new Event('resize'));
  }, heightPx);
}

/** A headless page is always visible and focused. */
export function setHidden(page: Page, hidden: boolean) {
  return page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
}

export function setFocused(page: Page, focused: boolean) {
  return page.evaluate((value) => {
    document.hasFocus = () => value;
    dispatchEvent(new Event(value ? 'focus' : 'blur'));
  }, focused);
}

/** The bodies that the page posts to a path from now on. */
export function recordPosts(page: Page, path: RegExp) {
  const bodies = [];
  page.on('request', (request) => {
    if (request.method() !== 'GET' && path.test(request.url())) bodies.push(request.postDataJSON());
  });
  return bodies;
}

/** Lets the page's effects start their timers, then moves its installed clock on. */
export async function passTime(page: Page, ms: number) {
  await page.clock.runFor(100);
  await page.clock.runFor(ms);
}

// At a phone's size, in an app that is already open. Each clock stops at a frame that shows the result.
import type { Page } from 'playwright-core';
import { launchBrowser, openPage } from '../../test/support/browser.ts';
import { type Feature, measureGrowth } from './compare.ts';
import type { World } from './world.ts';

export type Opened = World & { page: Page };
/** The query of a page, which is made from the input. */
export type Address = string | ((world: World, input) => Promise<string>);

/** Looks at each frame, where a locator would poll ever more slowly. An inline block is in a shadow root. */
export async function shows(page: Page, selector: string): Promise<void> {
  await page.waitForFunction(
    (wanted) =>
      !document.querySelector('main [aria-label=Loading]') &&
      [document, ...Array.from(document.querySelectorAll('.form-canvas *'), (host) => host.shadowRoot)].some((root) =>
        root?.querySelector(wanted),
      ),
    selector,
  );
  // That was before the frame's layout and paint, and this is after.
  await page.evaluate(() => new Promise((painted) => setTimeout(painted)));
}

export function goTo(page: Page, query: string, selector: string): Promise<unknown> {
  const go = (search: string): void => {
    history.replaceState(null, '', search);
    dispatchEvent(new PopStateEvent('popstate'));
  };
  return page.evaluate(go, `?${query}`).then(() => shows(page, selector));
}

/** Closes the tray, and goes to a page that has none of what the others are known by. */
export async function leave(page: Page): Promise<void> {
  await page.keyboard.press('Escape');
  await goTo(page, 'event=ntf_elsewhere', 'main .empty');
}

/** Times opening a page until it shows `selector` or, given an action, what follows on the open page. */
export function screen(
  name: string,
  grows: Feature[1],
  address: Address,
  selector: string,
  action?: [(page: Page, input) => Promise<unknown>, result: string],
): Feature<Opened> {
  return [
    name,
    grows,
    async (world, input) => {
      const { page } = world;
      const query = typeof address === 'string' ? address : await address(world, input);
      await leave(page);
      if (!action) return () => goTo(page, query, selector);
      await goTo(page, query, selector);
      return () => action[0](page, input).then(() => shows(page, action[1]));
    },
  ];
}

export const click =
  (...selectors: string[]) =>
  async (page: Page) => {
    for (const selector of selectors) await page.locator(selector).first().dispatchEvent('click');
  };

export async function* measureScreens(features: Feature<Opened>[]) {
  const browser = await launchBrowser();
  try {
    yield* measureGrowth('App', features, async (world) => ({
      ...world,
      page: await openPage(browser, world.hub, { cookie: world.phone.headers.cookie }),
    }));
  } finally {
    await browser.close();
  }
}

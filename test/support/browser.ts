import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { findProgram } from './programs.ts';

export const sizes = {
  phone: { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true },
  desktop: { viewport: { width: 1280, height: 800 } },
} satisfies Record<string, BrowserContextOptions>;

export type Size = keyof typeof sizes;

export const chromiumArgs = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
  '--no-first-run',
];

export function chromiumPath(): string {
  const found = findProgram(['chromium', 'chromium-browser', 'google-chrome']);
  if (!found) throw new Error('Chromium is not on PATH. Install it with: sudo apt-get install chromium');
  return found;
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath(), args: chromiumArgs });
}

interface PairableHub {
  url: string;
  pair(name: string): Promise<{ headers: Record<string, string> }>;
}

const devices = new WeakMap<PairableHub, ReturnType<PairableHub['pair']>>();

interface PageOptions extends BrowserContextOptions {
  size?: Size;
  /** What follows the app's base, as in `?ask=ID`. With null the page stays blank, to be prepared first. */
  path?: string | null;
  /** `name=value`, to be a device of the test's own; false for an unpaired browser. */
  cookie?: string | false;
}

/**
 * Opens the app in a browser context of its own, which closes with the page. All such pages of one hub are the same
 * paired device. The service worker is blocked unless `serviceWorkers: 'allow'` is given.
 */
export async function openPage(browser: Browser, hub: PairableHub, options: PageOptions = {}): Promise<Page> {
  const { size = 'phone', path = '', cookie: ownCookie, ...rest } = options;
  if (ownCookie === undefined && !devices.has(hub)) devices.set(hub, hub.pair('Test browser'));
  const cookie = ownCookie ?? (await devices.get(hub))?.headers.cookie;
  const context = await browser.newContext({
    ...sizes[size],
    baseURL: `${hub.url}/`,
    reducedMotion: 'reduce',
    serviceWorkers: 'block',
    ...rest,
  });
  context.setDefaultTimeout(20_000);
  if (cookie) {
    const [name = '', value = ''] = cookie.split(/=(.*)/);
    await context.addCookies([{ name, value, url: new URL(hub.url).origin, httpOnly: true }]);
  }
  const page = await context.newPage();
  page.on('close', () => context.close().catch(() => {}));
  if (path !== null) await page.goto(`./${path}`);
  return page;
}

/** What axe finds wrong with the page as it stands, in light and in dark. Expect it to equal `[]`. */
export async function axeViolations(page: Page): Promise<string[]> {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const found: string[] = [];
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const lines = await page.evaluate(async (scheme) => {
      // Only colours differ between the two.
      const only = scheme === 'dark' ? { runOnly: ['color-contrast', 'link-in-text-block'] } : {};
      const options = { ...only, resultTypes: ['violations' as const], iframes: false, preload: false };
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(options);
      return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`),
      );
    }, colorScheme);
    found.push(...lines.map((line) => `${colorScheme}: ${line}`));
  }
  return found;
}

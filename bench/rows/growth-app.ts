// At a phone's size, in an app that is already open. Each clock stops at a frame that shows the result.
import type { Page } from 'playwright-core';
import { ok } from '../../test/support/api.ts';
import { launchBrowser, openPage } from '../../test/support/browser.ts';
import { type Feature, measureGrowth } from '../growth/compare.ts';
import { failedSession, formOf, pendingAsk, publish, type World } from '../growth/world.ts';

type Opened = World & { page: Page };
/** The query of a page, which is made from the input. */
type Address = string | ((world: World, input) => Promise<string>);

/** Looks at each frame, where a locator would poll ever more slowly. An inline block is in a shadow root. */
function shows(page: Page, selector: string): Promise<unknown> {
  return page.waitForFunction(
    (wanted) =>
      !document.querySelector('main [aria-label=Loading]') &&
      [document, ...Array.from(document.querySelectorAll('.form-canvas *'), (host) => host.shadowRoot)].some((root) =>
        root?.querySelector(wanted),
      ),
    selector,
  );
}

function goTo(page: Page, query: string, selector: string): Promise<unknown> {
  const go = (search: string): void => {
    history.replaceState(null, '', search);
    dispatchEvent(new PopStateEvent('popstate'));
  };
  return page.evaluate(go, `?${query}`).then(() => shows(page, selector));
}

/** Times opening a page until it shows `selector` or, given an action, what follows on the open page. */
function screen(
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
      await page.keyboard.press('Escape');
      await goTo(page, 'event=ntf_elsewhere', 'main .empty');
      if (!action) return () => goTo(page, query, selector);
      await goTo(page, query, selector);
      return () => action[0](page, input).then(() => shows(page, action[1]));
    },
  ];
}

const click = (selector: string) => (page: Page) => page.locator(selector).first().dispatchEvent('click');
const send: Address = async (world, message) =>
  `event=${await publish(world, { kind: 'send', message, markdown: true })}`;
const ask: Address = async (world, message) => `ask=${await pendingAsk(world, message)}`;
const form: Address = async (world, fields) => `form=${await publish(world, formOf(fields))}`;
const fileForm: Address = (world) => form(world, [{ key: 'clip', type: 'file' }]);
const session: Address = async (world, messages) => `session=${await failedSession(world, messages)}`;
const request =
  (purpose: string, format: string): Address =>
  async (world, text) =>
    `ask=${await publish(world, { kind: 'ask', message: 'Go on?', options: ['Allow', 'Deny'], purpose, detail: { format, text } })}`;
const settings = (id: string, grows: Feature[1]) =>
  screen(`Settings, ${id || 'overview'}`, grows, `settings=${id}`, 'main :is(.card, .setting-add, .setting-note)');

const home = '.waiting-list article';
const submit = '.form-submit button:enabled';
const attach = async (page: Page, buffer: Buffer) => {
  await page.locator('input[type=file]').setInputFiles({ name: 'clip.mp4', mimeType: 'video/mp4', buffer });
  await page.waitForResponse(/api\/files/).then((response) => ok({ status: response.status() }));
};

const features: Feature<Opened>[] = [
  [
    'start',
    'events in the history',
    ({ page }) =>
      () =>
        page.goto('./', { waitUntil: 'commit' }).then(() => shows(page, home)),
  ],
  screen('home', 'pending decisions', '', home),
  screen('open the tray', 'events in the history', '', home, [click('.bell'), '.tray .event-row']),
  screen('search', 'events in the history', 'search=certificate', '.search-results .event-row'),
  settings('', 'events in the history'),
  settings('devices', 'devices'),
  settings('channels', 'events in the history'),
  settings('policy', 'events in the history'),
  settings('tokens', 'tokens'),
  settings('workers', 'workers'),
  settings('retention', 'events in the history'),
  settings('audit', 'events in the history'),
  screen('a session', 'events of the session', session, '.timeline .event-card'),
  screen('a send', 'message', send, '.markdown'),
  screen('answer an ask', 'message', ask, '.choices button:enabled', [click('.choices button'), '.next-decision']),
  screen('a plan', 'plan', request('plan', 'markdown'), '.markdown'),
  screen('a permission', 'diff', request('permission', 'diff'), '.diff'),
  screen('a form', 'fields', form, submit),
  screen('a form', 'options', form, submit),
  screen('a form', 'HTML block', form, 'table'),
  screen('filter a list', 'options', form, submit, [
    (page) => page.locator('.form input[type=search]').fill(' 29'),
    '.form-option',
  ]),
  screen('submit a form', 'fields', form, submit, [(page) => page.locator(submit).click(), '.form-recap']),
  screen('attach a file', 'file', fileForm, submit, [attach, '.form-file']),
];

export async function* measure() {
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

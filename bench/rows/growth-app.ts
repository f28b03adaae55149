import { ok } from '../../test/support/api.ts';
import { openPage } from '../../test/support/browser.ts';
import type { Feature } from '../growth/compare.ts';
import { type Address, click, measureScreens, type Opened, screen, shows } from '../growth/screens.ts';
import { failedSession, pendingAsk, publish } from '../growth/world.ts';

const send: Address = async (world, message) =>
  `event=${await publish(world, { kind: 'send', message, markdown: true })}`;
const ask: Address = async (world, message) => `ask=${await pendingAsk(world, message)}`;
const session: Address = async (world, messages) => `session=${await failedSession(world, messages)}`;
const request =
  (purpose: string, format: string): Address =>
  async (world, text) =>
    `ask=${await publish(world, { kind: 'ask', message: 'Go on?', options: ['Allow', 'Deny'], purpose, detail: { format, text } })}`;
const settings = (id: string, grows: Feature[1]) =>
  screen(`Settings, ${id || 'overview'}`, grows, `settings=${id}`, 'main :is(.card, .setting-add, .setting-note)');

const home = '.waiting-list article';

const pair: Feature<Opened>[2] = async ({ hub, page: paired }) => {
  const page = await openPage(paired.context().browser(), hub, { cookie: false });
  await page.fill('.pairing-code', (await ok(hub.admin.post('/api/pairing-codes'))).code);
  return () =>
    click('form [type=submit]')(page)
      .then(() => shows(page, home))
      .then(() => () => page.close());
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
  screen('the Background tab', 'sessions in the history', '', home, [
    click('.bell', '.tray :is([aria-label=Expand], [role=tab])', '.tray [role=tab]:last-child'),
    '.background-routine',
  ]),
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
  ['pair', 'devices', pair],
];

export const measure = () => measureScreens(features);

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ok } from '../support/api.ts';
import { axeViolations, launchBrowser, openPage } from '../support/browser.ts';
import { createMachine } from '../support/cli.ts';
import { startTestHub } from '../support/hub.ts';
import { type PushService, startPushService } from '../support/push-service.ts';
import { startSidecar } from '../support/sidecar.ts';

let browser: Browser;
let push: PushService;
let receiverUrl: string;
const received = [];
const receiver = createServer((request, response) => {
  received.push(request.url);
  response.end();
});
const workerMachine = createMachine();

beforeAll(async () => {
  [browser, push] = await Promise.all([
    launchBrowser(),
    startPushService(),
    once(receiver.listen(0, '127.0.0.1'), 'listening'),
  ]);
  receiverUrl = `http://127.0.0.1:${receiver.address().port}`;
});
afterAll(async () => {
  receiver.close().closeAllConnections();
  await Promise.all([browser.close(), push.stop(), workerMachine.close()]);
});

describe.each(['phone', 'desktop'])('Settings at %s size', (size) => {
  let hub: Awaited<ReturnType<typeof startTestHub>>;
  let page: Page;
  beforeAll(async () => {
    hub = await startTestHub({ NOTIFY_PUSH_ORIGINS: push.origin });
    page = await openPage(browser, hub, { size, path: null });
  });
  afterAll(async () => {
    await page.close();
    await hub.stop();
  });

  const read = (path: string) => ok(hub.admin.get(path));
  const saved = (section: string) => expect.poll(() => read(`/api/settings/${section}`));
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const sheet = () => page.getByRole('dialog');
  const item = (name: string) => page.locator('.setting-item', { has: page.getByText(name, { exact: true }) });
  const accessible = async () => expect(await axeViolations(page)).toEqual([]);

  async function open(title: string) {
    await page.goto('./?settings=');
    await page.getByRole('main').getByRole('link', { name: title }).click();
    await page.getByRole('heading', { name: title, level: 1 }).waitFor();
  }

  async function remove(verb: string, name: string) {
    await button(`${verb} ${name}`).click();
    await sheet().getByRole('button', { name: verb }).click();
    await item(name).waitFor({ state: 'detached' });
  }

  test('the first page pauses, and sets session notices, language and time zone', async () => {
    await page.goto('./?settings=');
    await page.getByRole('switch', { name: 'Pause' }).check();
    await page.getByLabel('Resume').selectOption('In 1 h');
    await saved('policy').toMatchObject({ paused: true, pausedUntil: expect.any(String) });
    await page.getByRole('switch', { name: 'Session notices' }).uncheck();
    await page.getByLabel('Language').selectOption('Español');
    await page.getByLabel('Time zone').selectOption('Europe/Madrid');
    await saved('general').toEqual({ lifecycleNotices: false, language: 'es', timeZone: 'Europe/Madrid' });
    await accessible();
    await page.getByRole('switch', { name: 'Pause' }).uncheck();
    await saved('policy').toMatchObject({ paused: false });
  });

  test('the policy is in force as soon as it is changed', async () => {
    await open('Interruptions');
    await page.getByLabel('Suppress').selectOption('Some levels');
    await page.getByRole('checkbox', { name: 'Warning' }).check();
    await page.getByLabel('Except these codes').fill('disk.full,  ci.red ');
    await page.keyboard.press('Tab');
    await saved('policy').toMatchObject({ suppress: ['info', 'warning'], exemptCodes: ['disk.full', 'ci.red'] });
    expect((await hub.send()).verdict.action).toBe('skip');

    await page.getByRole('switch', { name: 'Quiet hours' }).check();
    await page.getByLabel('From', { exact: true }).fill('23:30');
    await page.getByRole('switch', { name: 'Background gate' }).uncheck();
    await page.getByLabel('Remind me after').selectOption('30 min');
    await saved('policy').toMatchObject({
      quietHours: { from: '23:30', to: '07:00', exceptCritical: true },
      backgroundGate: false,
      remindAfterSeconds: 1800,
    });
    await accessible();
    await page.getByRole('switch', { name: 'Quiet hours' }).uncheck();
    await page.getByLabel('Suppress').first().selectOption('Nothing');
    await saved('policy').toSatisfy((policy) => !policy.quietHours && policy.suppress === 'nothing');
  });

  test('a change that the hub does not get is taken back, and says so', async () => {
    await open('Interruptions');
    await page.route('**/api/settings/policy', (route) =>
      route.request().method() === 'PATCH' ? route.abort() : route.continue(),
    );
    const quiet = page.getByRole('switch', { name: 'Quiet hours' });
    await quiet.click();
    await page.getByRole('status').getByText('out of reach. Check').waitFor();
    await expect.poll(() => quiet.isChecked()).toBe(false);
    await page.unrouteAll();
  });

  test('a device shows a code for the next, which is then listed, narrowed and revoked', async () => {
    await open('Devices');
    await button('Pair another device').click();
    const code = await sheet().locator('.copy-block.large').textContent();
    await accessible();
    const reply = await hub.anyone.post('/api/pair', { code, name: 'Pixel' });
    const cookie = { cookie: reply.headers.get('set-cookie').split(';')[0] };
    await ok(hub.anyone.post('/api/push/subscriptions', push.subscribe().json, cookie));
    await sheet().waitFor({ state: 'detached' });

    await item('Pixel').getByLabel('Gets').selectOption('What needs you');
    await expect.poll(() => read('/api/destinations')).toMatchObject({ items: [{ takes: 'needs-you' }] });
    await accessible();
    await remove('Revoke', 'Pixel');
    expect((await hub.anyone.get('/api/me', cookie)).status).toBe(401);
  });

  test('a token is shown once, works, and is revoked; a taken name is refused in place', async () => {
    await open('Tokens');
    await button('New token').click();
    await page.getByLabel('Name').fill('build-box');
    await button('Create').click();
    const token = await sheet().getByText(/^tk_/).textContent();
    const status = async () => (await hub.anyone.get('/api/me', { authorization: `Bearer ${token}` })).status;
    expect(await status()).toBe(200);
    await button('Done').click();

    await button('New token').click();
    await page.getByLabel('Name').fill('build-box');
    await button('Create').click();
    expect(await sheet().getByRole('alert').textContent()).toContain('exists');
    await accessible();
    await page.keyboard.press('Escape');
    await remove('Revoke', 'build-box');
    expect(await status()).toBe(401);
  });

  test('a webhook is added with its secret, tested and removed', async () => {
    await open('Channels');
    await button('Add a webhook').click();
    await sheet().getByLabel('Name').fill('Pager');
    await sheet().getByLabel('URL').fill(`${receiverUrl}/${size}`);
    await button('Add').click();
    await sheet()
      .getByText(/^whsec_/)
      .waitFor();
    await button('Done').click();
    await button('Test Pager').click();
    await item('Pager').getByText('Working').waitFor();
    expect(received).toContain(`/${size}`);
    await remove('Remove', 'Pager');
  });

  test('Home Assistant shows what to paste, and takes a phone that is linked to a device', async () => {
    await open('Channels');
    await button('Set up').click();
    await page.getByText('blueprint:').first().waitFor();
    await page.getByText('rest_command:').waitFor();
    await button("Enter the webhook's URL").click();
    await sheet().getByLabel('Webhook URL').fill(`${receiverUrl}/api/webhook/${size}`);
    await button('Save').click();
    await button('Add a phone').click();
    await sheet().getByLabel('Name').fill('Kitchen phone');
    await sheet().getByLabel('Kind of phone').selectOption('iPhone');
    await button('Add').click();
    await item('Kitchen phone').getByLabel('Same phone as').selectOption('Test browser');
    await expect
      .poll(async () => (await read('/api/destinations')).items)
      .toContainEqual(
        expect.objectContaining({ name: 'Kitchen phone', platform: 'ios', deviceId: expect.any(String) }),
      );
    await accessible();
  });

  test('a worker is added by its ticket, goes offline with its sidecar, and is removed', async () => {
    const sidecar = await startSidecar(workerMachine);
    await open('Workers');
    await button('Add a worker').click();
    await sheet().getByLabel('Name').fill('gpu');
    await sheet().getByLabel('Ticket').fill('not a ticket');
    await button('Connect').click();
    expect(await sheet().getByRole('alert').textContent()).toContain('ticket');

    await sheet().getByLabel('Ticket').fill(`${sidecar.ticket}\n`);
    await button('Connect').click();
    await item('gpu').getByText('Online').waitFor();
    expect(await item('gpu').textContent()).toContain('0 queued');
    await accessible();
    await sidecar.kill('SIGTERM');
    await item('gpu').getByText('Last seen').waitFor();
    await remove('Remove', 'gpu');
  });

  test('a retention limit is raised at once, and lowered only when that is confirmed', async () => {
    await open('Retention');
    await page.getByLabel('Days to keep').fill('365');
    await button('Save').click();
    await saved('retention').toMatchObject({ readDays: 365 });
    await page.getByText('Saved').waitFor();
    await accessible();

    await page.getByLabel('Days to keep').fill('30');
    await button('Save').click();
    await sheet().waitFor();
    expect(await read('/api/settings/retention')).toMatchObject({ readDays: 365 });
    await button('Save and delete').click();
    await saved('retention').toMatchObject({ readDays: 30 });
  });

  test('the audit trail names who answered, and pages back to the first pairing', async () => {
    await Promise.all(Array.from({ length: 50 }, () => ok(hub.admin.post('/api/pairing-codes'))));
    const [ask, tablet] = [await hub.ask(), await hub.pair('Tablet')];
    await ok(tablet.post(`/api/events/${ask.id}/answer`, { choice: 1 }));
    await open('Audit trail');
    await expect
      .poll(() => page.locator('.setting-item').first().textContent())
      .toMatch(/Answered Deploy\?.*No.*Tablet/);
    await accessible();
    await button('Show older').click();
    await page.getByText('Paired Test browser').waitFor();
  });
});

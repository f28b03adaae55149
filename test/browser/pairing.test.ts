import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { ok } from '../support/api.ts';
import { axeViolations, launchBrowser, openPage } from '../support/browser.ts';
import { startTestHub } from '../support/hub.ts';

const iphone = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_4 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let browser: Browser;
beforeAll(async () => {
  [hub, browser] = await Promise.all([startTestHub(), launchBrowser()]);
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => Promise.all([browser.close(), hub.stop()]));

const mintCode = async () => (await ok(hub.admin.post('/api/pairing-codes'))).code;
const deviceNames = async () => (await ok(hub.admin.get('/api/devices'))).items.map(({ name }) => name);
const openUnpaired = (path, options = {}) => openPage(browser, hub, { cookie: false, path, ...options });

describe.each(['phone', 'desktop'])('pairing at %s size', (size) => {
  test('the link fills in the code, spends it only on Pair, and leads to the checklist', async () => {
    const code = await mintCode();
    const page = await openUnpaired(`#pair=${code}`, { size, locale: 'pt-BR', timezoneId: 'America/Sao_Paulo' });
    const before = await deviceNames();
    await page.reload();
    expect(await page.getByLabel('Pairing code').inputValue()).toBe(code);
    expect(await axeViolations(page)).toEqual([]);
    expect(await deviceNames()).toEqual(before);

    await page.getByLabel('Name of this device').fill(`My ${size}`);
    await page.getByRole('button', { name: 'Pair' }).click();
    await page.getByRole('heading', { name: 'Set up this device' }).waitFor();
    expect(await axeViolations(page)).toEqual([]);
    expect(page.url()).toBe(`${hub.url}/`);
    expect(await deviceNames()).toContain(`My ${size}`);
    expect(await ok(hub.admin.get('/api/settings/general'))).toMatchObject({
      language: 'pt-BR',
      timeZone: 'America/Sao_Paulo',
    });

    await page.getByRole('button', { name: 'Hide' }).click();
    await page.getByRole('heading', { name: 'Set up this device' }).waitFor({ state: 'detached' });
  });

  test('a deep link survives a wrong code and the pairing', async () => {
    const ask = await hub.ask({ message: `Deploy from the ${size}?` });
    const page = await openUnpaired(`?ask=${ask.id}`, { size });
    await page.getByLabel('Pairing code').fill('AAAA-AAAA');
    await page.keyboard.press('Enter');
    expect(await page.getByRole('alert').textContent()).toContain('wrong, already used');

    await page.getByLabel('Pairing code').fill(` ${(await mintCode()).toLowerCase().replace('-', ' ')}`);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: ask.message }).waitFor();
    expect(page.url()).toBe(`${hub.url}/?ask=${ask.id}`);
  });
});

test('an iPhone tab shows the code and how to install, and the installed app spends it', async () => {
  const code = await mintCode();
  const tab = await openUnpaired(`#pair=${code}`, { userAgent: iphone });
  await tab.getByText('Add to Home Screen').waitFor();
  expect(await tab.locator('.copy-block').textContent()).toBe(code);
  expect(await axeViolations(tab)).toEqual([]);

  const app = await openUnpaired(null, { userAgent: iphone });
  await app.addInitScript(() => {
    const real = matchMedia;
    window.matchMedia = (query) => real(query.includes('standalone') ? 'all' : query);
  });
  await app.goto('./');
  await app.getByLabel('Pairing code').fill(code);
  await app.getByRole('button', { name: 'Pair' }).click();
  await expect.poll(deviceNames).toContain('iPhone');
});

import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchBrowser, openPage } from '../support/browser.ts';
import { type CliWorld, startCliWorld } from '../support/cli-world.ts';
import { bashCall, hookedSession } from '../support/hooks.ts';

let world: CliWorld;
let browser: Browser;
beforeAll(async () => {
  [world, browser] = await Promise.all([startCliWorld(), launchBrowser()]);
});
afterAll(() => Promise.all([browser.close(), world.stop()]));

test('a permission request piped to the CLI is read whole and approved in the app', async () => {
  const session = hookedSession(world);
  const command = `-x "quoted" '<img src=x onerror=alert(1)>' \x1b[2J && ./deploy.sh --prod`;
  const hook = session.start('PermissionRequest', bashCall(command));
  const page = await openPage(browser, world.hub, { path: `?ask=${(await session.pending()).id}` });

  await page.getByText(command.replace('\x1b', '\\u001b')).waitFor();
  await page.getByRole('button', { name: 'Allow' }).click();
  const { code, stdout } = await hook.exited;
  expect([code, stdout]).toEqual([
    0,
    '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}\n',
  ]);
});

import { rmSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { chromiumArgs, chromiumPath, type Size, sizes } from './browser.ts';
import { tempFolder } from './programs.ts';

/** Runs in each page. Chromium subscribes only with Google's service, so these calls go to the test instead. */
function replacePushManager() {
  const wrap = (held) =>
    held && {
      options: { applicationServerKey: Uint8Array.from(held.key).buffer },
      toJSON: () => held.json,
      unsubscribe: () => window.pushStandIn('unsubscribe'),
    };
  PushManager.prototype.getSubscription = async () => wrap(await window.pushStandIn('get'));
  PushManager.prototype.subscribe = async ({ applicationServerKey }) =>
    wrap(await window.pushStandIn('subscribe', [...applicationServerKey]));
}

/** Chromium, whose real service worker is handed what the stand-in has checked and decrypted. */
export async function launchPushChromium(push, env: Record<string, string>) {
  const profile = tempFolder('chromium');
  // Clicks on notifications reach a service worker only in a persistent context.
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: chromiumPath(),
    args: chromiumArgs,
    env,
    permissions: ['notifications'],
    reducedMotion: 'reduce',
  });
  context.setDefaultTimeout(40_000);
  const session = await context.newCDPSession(context.pages()[0]);
  const registration = new Promise<{ registrationId: string; scopeURL: string }>((resolve) => {
    session.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [first] }) => first && resolve(first));
  });
  await session.send('ServiceWorker.enable');

  async function deliver(data: string) {
    const { registrationId, scopeURL } = await registration;
    await session.send('ServiceWorker.deliverPushMessage', { origin: new URL(scopeURL).origin, registrationId, data });
  }

  async function forward(subscription) {
    const next = () => subscription.next(undefined, 600_000).catch(() => undefined);
    for (let pushed = await next(); pushed; pushed = await next()) await deliver(pushed.text);
  }

  let held = null;
  await context.exposeFunction('pushStandIn', (call: string, key: number[]) => {
    if (call === 'unsubscribe') held = null;
    if (call === 'subscribe' && !held) {
      held = { key, subscription: push.subscribe(Buffer.from(key).toString('base64url')) };
      forward(held.subscription);
    }
    return held && { key: held.key, json: held.subscription.json };
  });
  await context.addInitScript(replacePushManager);

  const tabs = async () => context.pages().filter((page) => page.url().startsWith('http'));
  return {
    context,
    async open(url: string, size: Size = 'desktop') {
      const page = await context.newPage();
      await page.setViewportSize(sizes[size].viewport);
      await page.goto(url);
    },
    tabs,
    click: async (name: string) => (await tabs())[0].getByRole('button', { name, exact: true }).click(),
    fill: async (selector: string, text: string) => (await tabs())[0].fill(selector, text),
    deliver,
    /** The browser's subscription: the key that it was made for, and the stand-in's side of it. */
    held: () => held,
    /** As a phone does between a push and its tap. */
    stopWorker: () => session.send('ServiceWorker.stopAllWorkers'),
    async stop() {
      await context.close();
      rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

import { afterAll, afterEach, beforeAll, beforeEach, expect, vi } from 'vitest';
import { ok } from './api.ts';
import { type CliWorld, startCliWorld } from './cli-world.ts';
import { startNotificationDaemon } from './notification-daemon.ts';
import { startPushService } from './push-service.ts';

/** A browser does much on its first start, and shares the machine with other tests. */
export const patiently = { timeout: 40_000, interval: 100 };

/**
 * For one suite: the built hub and CLI, a stand-in push service, a desktop, and a browser that has paired by the link
 * of `notify pair` and subscribed. Each test starts with the app closed and no notification on show.
 */
export function usePushWorld<Browser>(launch: (push, env) => Promise<Browser>) {
  const stops = [];
  async function started<Part>(starting: Promise<Part>) {
    const part = await starting;
    stops.unshift(() => part.stop());
    return part;
  }

  const world = {
    cli: undefined as CliWorld,
    browser: undefined as Browser,
    daemon: undefined as Awaited<ReturnType<typeof startNotificationDaemon>>,
    push: undefined as Awaited<ReturnType<typeof startPushService>>,

    destination: async () => (await ok(world.cli.hub.admin.get('/api/destinations'))).items[0],

    /** How many different subscriptions the hub has been given. */
    async enrolments() {
      const { items } = await ok(world.cli.hub.admin.get('/api/audit?limit=200'));
      return items.filter(({ action }) => action === 'destination.subscribe').length;
    },

    /** Runs a command that publishes, and resolves once the service worker has reported the notification as shown. */
    async shown(args: string[]) {
      const event = await world.cli.publish(args);
      const statuses = async () => (await world.cli.seen(event.id)).receipt.deliveries.map(({ status }) => status);
      await expect.poll(statuses, patiently).toEqual(['shown']);
      return event;
    },

    tabUrls: async () => (await world.browser.tabs()).map((tab) => tab.url()),

    async closeApp() {
      for (const tab of await world.browser.tabs()) await tab.close();
    },
  };

  if (process.platform !== 'linux') {
    beforeEach(({ skip }) => skip('notifications are clicked through dunst, which needs Linux'));
    return world;
  }

  beforeAll(async () => {
    world.push = await started(startPushService());
    world.daemon = await started(startNotificationDaemon());
    world.cli = await started(startCliWorld({ NOTIFY_PUSH_ORIGINS: world.push.origin }));
    world.browser = await started(launch(world.push, world.daemon.env));
    // An open page would otherwise hold each push for 20 s, and the tests' sends would fold.
    await ok(world.cli.hub.admin.patch('/api/settings/policy', { presenceSeconds: 0, foldAfter: 0 }));
    await world.browser.open((await world.cli.operator.json(['pair', '--json'])).url);
    await world.browser.click('Pair');
    await vi.waitUntil(world.destination, patiently);
    await world.closeApp();
    await world.daemon.dismissAll();
  }, 180_000);

  afterEach(async () => {
    await world.closeApp();
    await world.daemon.dismissAll();
  });

  afterAll(async () => {
    for (const stop of stops) await stop();
  });

  return world;
}

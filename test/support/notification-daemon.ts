import { execFile } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, vi } from 'vitest';
import { startDesktop } from './desktop.ts';
import { tempFolder } from './programs.ts';

/**
 * A desktop whose notifications can be clicked as a person would. The service worker of a browser that was started
 * with its `env` then gets a trusted event.
 */
export async function startNotificationDaemon() {
  const folder = tempFolder('menu');
  const [menu, wanted, pressed] = ['menu.sh', 'wanted', 'pressed'].map((name) => join(folder, name));
  // dunst offers its buttons to a menu program, and presses the one whose line that prints.
  writeFileSync(menu, `grep -F -m1 -f '${wanted}' && touch '${pressed}'\n`);
  const desktop = await startDesktop(`dmenu = /bin/sh ${menu}\n[stay]\nsummary = "*"\ntimeout = 0\n`);
  const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8', ...desktop.env };
  const control = async (...args: string[]) => (await promisify(execFile)('dunstctl', args, { env })).stdout;

  /** Waits until this many are on the screen. */
  function shows(count: number) {
    const check = async () => expect(Number(await control('count', 'displayed')), 'notifications on show').toBe(count);
    return vi.waitFor(check, { timeout: 40_000, interval: 100 });
  }

  return {
    env,
    shows,
    /** All that it has been given, oldest first. */
    notices: desktop.notices,
    /** Presses a button of the one notification. */
    async press(label: string) {
      await shows(1);
      rmSync(pressed, { force: true });
      writeFileSync(wanted, `#${label} (\n`);
      await control('context');
      await expect.poll(() => existsSync(pressed), { message: `a button named ${label}` }).toBe(true);
    },
    async clickBody() {
      await shows(1);
      await control('action', '0');
    },
    async dismissAll() {
      await control('close-all');
      await shows(0);
    },
    async stop() {
      await desktop.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { tempFolder } from './programs.ts';

/** A Linux desktop of its own: a session bus, a virtual screen, and the notification server dunst. */
export async function startDesktop(moreConfig = '') {
  const folder = tempFolder('desktop');
  const children = [];
  const start = (program: string, args: string[], env = {}) => {
    const child = spawn(program, args, {
      env: { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8', ...env },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    children.unshift({ child, closed: once(child, 'close') });
    return child.stdout.setEncoding('utf8');
  };
  const firstLine = async (stream) => (await once(stream, 'data'))[0].trim();

  // With no service folders, the bus starts no notification server but ours.
  const rules =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>';
  writeFileSync(
    join(folder, 'bus.conf'),
    `<busconfig><type>session</type><listen>unix:dir=${folder}</listen>${rules}</busconfig>`,
  );
  writeFileSync(join(folder, 'dunstrc'), `[global]\nmarkup = full\n${moreConfig}`);
  const [bus, screen] = await Promise.all([
    firstLine(start('dbus-daemon', [`--config-file=${join(folder, 'bus.conf')}`, '--print-address'])),
    firstLine(start('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '640x480x24'])),
  ]);
  const env = { DBUS_SESSION_BUS_ADDRESS: bus, DISPLAY: `:${screen}` };
  let printed = '';
  start('dunst', ['-config', join(folder, 'dunstrc'), '-print'], env).on('data', (text) => {
    printed += text;
  });
  const isServing = () => spawnSync('dunstctl', ['count'], { env: { PATH: process.env.PATH, ...env } }).status === 0;
  await vi.waitUntil(isServing, { timeout: 60_000 });

  return {
    env,
    /** What the server has been given, oldest first. The body is still markup. */
    notices: () =>
      [...printed.matchAll(/\tsummary: '(.*?)'\n\tbody: '(.*?)'\n\ticon:.*?\turgency: (\w+)/gs)].map(
        ([, title, body, urgency]) => ({ title, body, urgency }),
      ),
    async stop() {
      for (const { child, closed } of children) {
        child.kill();
        await closed;
      }
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

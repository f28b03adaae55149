import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine, skipWithoutTerminal } from '../support/cli.ts';
import { type CliWorld, startCliWorld } from '../support/cli-world.ts';
import { createHome } from '../support/hub-home.ts';
import { freePort } from '../support/programs.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world?.stop());

const run = (args: string[], options?) => world.operator.run(args, options);
const pairingCode = /\b[A-Z2-9]{4}-[A-Z2-9]{4}\b/;

describe('pairing', () => {
  test('without https, pair gives a link for this machine and the step for a phone', async () => {
    const { stdout } = await run(['pair']);
    expect(stdout).toContain(`${world.hub.url}/#pair=`);
    expect(stdout).toContain(`tailscale serve --bg ${new URL(world.hub.url).port}`);
    expect(stdout).not.toContain('█');
  });

  test('its code pairs a device, which can be listed and revoked', async () => {
    const { code } = await world.operator.json(['pair', '--json']);
    await ok(world.hub.anyone.post('/api/pair', { code, name: 'Old/iPad' }));
    expect((await run(['device', 'list'])).stdout).toMatch(/^Old\/iPad +\d{4}-/m);
    expect((await run(['device', 'revoke', 'Old/iPad'])).code).toBe(0);
    expect((await world.operator.json(['device', 'list', '--json'])).map(({ name }) => name)).toEqual(['Phone']);
    expect(await run(['device', 'revoke', 'Old/iPad'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('device list'),
    });
  });

  test('serve keeps the code out of a log, and has it as a QR code in a terminal', async (context) => {
    skipWithoutTerminal(context);
    const user = createMachine({ NOTIFY_HOME: createHome(true), NOTIFY_PORT: String(await freePort()) });
    onTestFinished(async () => {
      await user.close();
      rmSync(user.home, { recursive: true, force: true });
    });
    const service = user.start(['serve', '--public-url', 'https://hub.example.com/tools/']);
    await expect.poll(() => service.stderr, { timeout: 60_000 }).toContain('`notify pair`');
    const { code, stdout, stderr } = await service.stop();
    expect([code, stdout + stderr]).toEqual([0, expect.not.stringMatching(pairingCode)]);

    const attended = user.start(['serve'], { terminal: true, input: null });
    await expect
      .poll(() => attended.stdout, { timeout: 60_000 })
      .toMatch(/█.*https:\/\/hub\.example\.com\/tools\/#pair=/s);
    attended.child.stdin.write('\x03');
    expect((await attended.exited).code).toBe(0);
  });
});

describe('tokens and login', () => {
  test('a second machine logs in with a new token, and is told when it is revoked', async () => {
    const laptop = createMachine();
    onTestFinished(() => laptop.close());
    const { stdout: token } = await run(['token', 'create', 'laptop']);
    expect((await laptop.run(['login', `${world.hub.url}/`], { input: `\ufeff${token.trim()}\r\n` })).code).toBe(0);
    expect(statSync(join(laptop.home, 'login.json')).mode & 0o777).toBe(0o600);
    expect((await laptop.run(['send', 'Hello'])).code).toBe(0);
    expect(await laptop.run(['watch'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--read') });
    expect(await laptop.run(['pair'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('NOTIFY_ADMIN_TOKEN'),
    });

    const { stdout: list } = await run(['token', 'list']);
    expect(list).toMatch(/^laptop +its own/m);
    expect(list).not.toContain(token.trim());
    await run(['token', 'revoke', 'laptop']);
    expect(await laptop.run(['send', 'Hello'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('notify login'),
    });
  });

  test('of an admin token and its file the file counts, as it does for the hub', async () => {
    const file = join(world.operator.root, 'token');
    const env = { NOTIFY_ADMIN_TOKEN: 'stale', NOTIFY_ADMIN_TOKEN_FILE: file };
    expect((await run(['token', 'list'], { env })).stderr).toContain('NOTIFY_ADMIN_TOKEN_FILE cannot be read');
    writeFileSync(file, `${world.hub.adminToken}\n`);
    expect(await run(['token', 'list'], { env })).toMatchObject({ code: 0, stderr: '' });
  });

  test('login saves neither a wrong token nor the admin token, and a terminal does not echo one', async (context) => {
    skipWithoutTerminal(context);
    const laptop = createMachine();
    onTestFinished(() => laptop.close());
    for (const input of ['wrong', world.hub.adminToken])
      expect((await laptop.run(['login', world.hub.url], { input })).code).toBe(1);
    expect(existsSync(join(laptop.home, 'login.json'))).toBe(false);

    const typing = laptop.start(['login', world.hub.url], { terminal: true, input: null });
    await expect.poll(() => typing.stdout).toContain('Paste the token');
    typing.child.stdin.write(`${world.hub.token}\r`);
    expect(await typing.exited).toMatchObject({ code: 0, stdout: expect.not.stringContaining(world.hub.token) });
  });
});

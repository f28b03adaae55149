import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createMachine } from '../support/cli.ts';
import { createHome } from '../support/hub-home.ts';
import { freePort, tempFolder } from '../support/programs.ts';

const folder = tempFolder('package');
const installed = join(folder, 'package');
const { bin, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

function folderOf(name: string) {
  return createRequire(import.meta.url)
    .resolve.paths(name)
    .map((path) => join(path, name))
    .find(existsSync);
}

// An install without the registry: the packed files, and links to the runtime dependencies alone.
beforeAll(() => {
  execFileSync('npm', ['pack', '--ignore-scripts', '--offline', '--pack-destination', folder], { stdio: 'ignore' });
  execFileSync('tar', ['-xzf', readdirSync(folder)[0]], { cwd: folder });
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(installed, 'node_modules', name)), { recursive: true });
    symlinkSync(folderOf(name), join(installed, 'node_modules', name));
  }
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

test('the commands load no package that an install would lack', () => {
  const commands = join(installed, 'dist/commands');
  const sources = readdirSync(commands)
    .filter((name) => name.endsWith('.cjs'))
    .map((name) => readFileSync(join(commands, name), 'utf8'));
  const loaded = new Set(
    [...sources.join('').matchAll(/\b(?:require|import)\("((?:@[^/"]+\/)?[^."][^/"]*)/g)].map(([, name]) => name),
  );
  expect(loaded).toContain('zod');
  expect([...loaded].filter((name) => !isBuiltin(name) && !(name in dependencies))).toEqual([]);
});

test('the packed programs serve the app and send, outside the checkout', async () => {
  const user = createMachine({ NOTIFY_HOME: createHome(true), NOTIFY_PORT: String(await freePort()) });
  onTestFinished(async () => {
    await user.close();
    rmSync(user.home, { recursive: true, force: true });
  });
  const hub = user.start(['serve'], { path: join(installed, bin.notify) });
  await expect.poll(() => hub.stderr, { timeout: 60_000 }).toContain('the hub is ready');
  expect(await (await fetch(`http://127.0.0.1:${user.env.NOTIFY_PORT}/`)).text()).toContain('<script');
  const sent = execFileSync(join(installed, bin['notify-done']), ['Done', '--json'], {
    cwd: user.cwd,
    env: user.env,
    stdio: 'pipe',
  });
  expect(JSON.parse(sent.toString())).toMatchObject({ state: 'sent', project: 'shop' });
});

// Makes a fresh clone ready to run: installs the dependencies and builds, each only when it is out of date.
// It is plain JavaScript because it runs before anything is installed.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

function newestMs(name) {
  const path = join(root, name);
  if (!existsSync(path)) return 0;
  const stat = statSync(path);
  const inside = stat.isDirectory() ? readdirSync(path).map((child) => newestMs(join(name, child))) : [];
  return Math.max(stat.mtimeMs, ...inside);
}

function run(command) {
  execSync(command, { cwd: root, stdio: ['ignore', 2, 2] });
}

function readJson(name) {
  return existsSync(join(root, name)) ? JSON.parse(readFileSync(join(root, name), 'utf8')) : undefined;
}

/** False after a pull that changed the lock file, too. A linked folder serves other checkouts, and is left alone. */
function isInstalled() {
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  return Object.entries(readJson('package-lock.json').packages)
    .filter(([folder, { optional }]) => folder && !optional)
    .every(([folder, { version }]) => readJson(`${folder}/package.json`)?.version === version);
}

if (!isInstalled()) {
  run('npm ci --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}
// The lock file is among them because the hub and the app are bundled with their libraries.
const sources = ['src', 'cli', 'web', 'scripts', 'package.json', 'package-lock.json'];
if (newestMs('dist/built') < Math.max(...sources.map(newestMs))) {
  run('npm run --global=false --prefix . build');
}

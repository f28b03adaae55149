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
  const { dependencies, devDependencies } = readJson('package.json');
  const { packages } = readJson('package-lock.json');
  return Object.keys({ ...dependencies, ...devDependencies })
    .map((name) => `node_modules/${name}`)
    .every((folder) => readJson(`${folder}/package.json`)?.version === packages[folder]?.version);
}

if (!isInstalled()) {
  run('npm ci --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}
if (newestMs('dist/built') < Math.max(...['src', 'cli', 'web', 'scripts', 'package.json'].map(newestMs))) {
  run('npm run --global=false --prefix . build');
}

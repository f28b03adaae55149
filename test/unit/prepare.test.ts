import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/programs.ts';

test('a pull that changes only the library of a library installs and builds again', () => {
  const clone = tempFolder('clone');
  onTestFinished(() => rmSync(clone, { recursive: true }));
  function write(name, text) {
    mkdirSync(dirname(join(clone, name)), { recursive: true });
    writeFileSync(join(clone, name), text, { mode: 0o755 });
  }
  function lock(version) {
    const packages = { 'node_modules/inner': { version }, 'node_modules/for-macos': { version, optional: true } };
    write('package-lock.json', JSON.stringify({ packages }));
  }
  function npmCalls() {
    const env = { PATH: join(clone, 'bin') };
    write('calls', '');
    execFileSync(process.execPath, ['scripts/prepare.js'], { cwd: clone, env });
    return readFileSync(join(clone, 'calls'), 'utf8');
  }
  cpSync('scripts/prepare.js', join(clone, 'scripts/prepare.js'));
  write('bin/npm', '#!/bin/sh\necho "$1" >> calls\n');
  write('package.json', '{"type": "module"}');
  write('node_modules/inner/package.json', '{"version": "1.0.0"}');
  lock('1.0.0');
  write('dist/built', '');
  expect(npmCalls()).toBe('');

  lock('1.0.1');
  const later = new Date(Date.now() + 1000);
  utimesSync(join(clone, 'package-lock.json'), later, later);
  expect(npmCalls()).toBe('ci\nrun\n');
});

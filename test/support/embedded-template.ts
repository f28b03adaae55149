import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** An empty embedded database. Making one takes seconds, so tests copy this one. */
export const templateFolder = resolve(`node_modules/.cache/notify/pglite-${dependencies['@electric-sql/pglite']}`);

export function setup() {
  if (existsSync(templateFolder)) return;
  mkdirSync(resolve(templateFolder, '..'), { recursive: true });
  const own = `${templateFolder}-${process.pid}`;
  execFileSync(process.execPath, ['dist/hub/create-database.js', own]);
  if (existsSync(templateFolder)) rmSync(own, { recursive: true });
  else renameSync(own, templateFolder);
}

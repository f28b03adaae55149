import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import type { Command } from './command.ts';
import type { runCommand } from './run-command.ts';

export interface CommandBundle {
  command: Command;
  runCommand: typeof runCommand;
}

/** V8 ignores cached code that another version of it made, and compiles the source as usual. */
export function compileBundle(path: string, cachedData?: Buffer): Script {
  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(path, 'utf8')}\n})`;
  return new Script(source, { filename: path, cachedData });
}

export function cachePathOf(path: string): string {
  return `${path}.cache`;
}

/** Compiling would take about a tenth of a send's time, so the build leaves compiled code beside the source. */
export function loadCommand(path: string, requireModule: NodeJS.Require): CommandBundle {
  if (!existsSync(cachePathOf(path))) return requireModule(path);
  const loaded = { exports: {} };
  const script = compileBundle(path, readFileSync(cachePathOf(path)));
  script.runInThisContext()(loaded, loaded.exports, requireModule, path, dirname(path));
  return loaded.exports as CommandBundle;
}

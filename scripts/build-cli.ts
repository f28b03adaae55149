import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { programs } from '../cli/launch.ts';
import { type CommandBundle, cachePathOf, compileBundle } from '../cli/load-command.ts';

/** The hub's programs are bundled apart, and loaded only by the commands that run them. */
const hubPrograms: Plugin = {
  name: 'hub-programs',
  setup({ onResolve }) {
    onResolve({ filter: /src\/programs\// }, ({ path }) => ({
      path: `../hub/${basename(path, '.ts')}.js`,
      external: true,
    }));
  },
};

async function bundle(
  folder: string,
  names: string[],
  sourceOf: (name: string) => string,
  options: BuildOptions = {},
): Promise<void> {
  const entries: Plugin = {
    name: 'entries',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^entry:/ }, ({ path }) => ({ path: path.slice('entry:'.length), namespace: 'entry' }));
      onLoad({ filter: /./, namespace: 'entry' }, ({ path }) => ({ resolveDir: 'cli', contents: sourceOf(path) }));
    },
  };
  await build({
    entryPoints: Object.fromEntries(names.map((name) => [name, `entry:${name}`])),
    outdir: folder,
    outExtension: { '.js': '.cjs' },
    bundle: true,
    packages: 'external',
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    plugins: [entries, hubPrograms],
    logLevel: 'warning',
    ...options,
  });
}

/** A script made from cached code cannot `import()`, so a command that does goes without. */
function cacheCode(path: string): void {
  if (readFileSync(path, 'utf8').includes('import(')) return;
  // By default V8 compiles a function only at its first call, and would cache almost nothing.
  setFlagsFromString('--no-lazy');
  const script = compileBundle(path);
  setFlagsFromString('--lazy');
  writeFileSync(cachePathOf(path), script.createCachedData());
}

function summaryOf(name: string): string {
  const { command }: CommandBundle = createRequire(import.meta.url)(resolve(`dist/commands/${name}.cjs`));
  if (command.unlisted) return '';
  return command.about.split(/\.(?:\s|$)|\n/)[0] ?? '';
}

/** One CommonJS file for each command, so that a command parses only its own code and starts no ES module loader. */
export async function buildCli(): Promise<void> {
  const names = readdirSync('cli/commands').map((file) => basename(file, '.ts'));
  for (const folder of ['dist/commands', 'dist/bin']) rmSync(folder, { recursive: true, force: true });
  const bundleCommands = (some: string[], options?: BuildOptions): Promise<void> =>
    bundle(
      'dist/commands',
      some,
      (name) => `export { command } from './commands/${name}.ts'; export { runCommand } from './run-command.ts';`,
      // A third less to read keeps a hook clear of V8's first garbage collection.
      { minify: true, ...options },
    );
  await bundleCommands(names.filter((name) => name !== 'form'));
  // Every form needs zod, and loading it from node_modules would take half of the command's time.
  await bundleCommands(['form'], {
    packages: 'bundle',
    external: ['jsdom', 'dompurify', 'parse5'],
    mainFields: ['module', 'main'],
    supported: { 'dynamic-import': false },
  });

  for (const name of names) cacheCode(`dist/commands/${name}.cjs`);

  const summaries = JSON.stringify(Object.fromEntries(names.map((name) => [name, summaryOf(name)])));
  await bundle(
    'dist/bin',
    Object.keys(programs),
    (program) => `import { join } from 'node:path';
      import { launch } from './launch.ts';
      import { loadCommand } from './load-command.ts';
      launch('${program}', process.argv.slice(2), { summaries: ${summaries}, run(name, args) {
        const { command, runCommand } = loadCommand(join(__dirname, '../commands', name + '.cjs'), require);
        runCommand(name, command, args);
      } });`,
    { banner: { js: '#!/usr/bin/env node' } },
  );
  for (const program of Object.keys(programs)) chmodSync(`dist/bin/${program}.cjs`, 0o755);
}

import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, type Plugin } from 'esbuild';

const wiring: Plugin = {
  name: 'wiring',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^command:/ }, ({ path }) => ({ path: path.slice('command:'.length), namespace: 'command' }));
    onLoad({ filter: /./, namespace: 'command' }, ({ path }) => ({
      resolveDir: 'cli',
      contents: `import { command } from './commands/${path}.ts'; import { runCommand } from './run-command.ts';
        export const run = (args) => runCommand('${path}', command, args);`,
    }));
    // The hub's programs are bundled apart, and loaded only by the commands that run them.
    onResolve({ filter: /src\/programs\// }, ({ path }) => ({
      path: `../hub/${basename(path, '.ts')}.js`,
      external: true,
    }));
  },
};

/** One CommonJS file for each command, so that a command parses only its own code and starts no ES module loader. */
export async function buildCli(): Promise<void> {
  const names = readdirSync('cli/commands').map((file) => basename(file, '.ts'));
  rmSync('dist/commands', { recursive: true, force: true });
  await build({
    entryPoints: Object.fromEntries(names.map((name) => [name, `command:${name}`])),
    outdir: 'dist/commands',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    packages: 'external',
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    plugins: [wiring],
    logLevel: 'warning',
  });
  mkdirSync('dist/bin', { recursive: true });
  const launcher =
    '#!/usr/bin/env node\nrequire("../commands/" + process.argv[2] + ".cjs").run(process.argv.slice(3));\n';
  writeFileSync('dist/bin/notify.cjs', launcher, { mode: 0o755 });
}

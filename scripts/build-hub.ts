import { readdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

/** Bundled with its libraries, the hub starts without opening the several hundred files that they ship as. */
export async function buildHub(): Promise<void> {
  rmSync('dist/hub', { recursive: true, force: true });
  await build({
    entryPoints: readdirSync('src/programs').map((file) => `src/programs/${file}`),
    outdir: 'dist/hub',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: ['@electric-sql/pglite'],
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'linked',
    banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
    logLevel: 'warning',
  });
}

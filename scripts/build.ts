// `npm run build` builds everything; `npm run build -- cli hub` only those parts.
import { writeFileSync } from 'node:fs';
import { buildCli } from './build-cli.ts';
import { buildHub } from './build-hub.ts';

async function buildWeb(): Promise<void> {
  const vite = await import('vite');
  await vite.build({ configFile: 'web/vite.config.ts', logLevel: 'warn' });
}

const parts: Record<string, () => Promise<void>> = { cli: buildCli, hub: buildHub, web: buildWeb };
const chosen = process.argv.slice(2);

for (const [name, build] of Object.entries(parts)) {
  if (chosen.length === 0 || chosen.includes(name)) await build();
}
if (chosen.length === 0) writeFileSync('dist/built', '');

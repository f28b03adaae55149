// `npm run bench` measures every topic in rows/; `npm run bench -- publish cli` only those.
import { readdirSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { setup } from '../test/support/embedded-template.ts';
import type { Row } from './row.ts';

// It adds about 50 ms to every start of Node, which would flatter each ratio.
delete process.env.NODE_EXTRA_CA_CERTS;
setup();

const known = readdirSync('bench/rows').map((file) => file.replace(/\.ts$/, ''));
const chosen = process.argv.slice(2);
const unknown = chosen.find((topic) => !known.includes(topic));
if (unknown) throw new Error(`there is no topic "${unknown}"; the topics are ${known.join(', ')}`);

console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}\n`,
);
console.log('| Work | Measured | Target | Met |\n|---|---|---|---|');
for (const topic of chosen.length ? chosen : known) {
  const { measure }: { measure(): Promise<Row[]> | AsyncIterable<Row> } = await import(`./rows/${topic}.ts`);
  for await (const { work, measured, target = '', met } of await measure()) {
    console.log(`| ${work} | ${measured} | ${target} | ${met === undefined ? '' : met ? 'yes' : 'NO'} |`);
    if (met === false) process.exitCode = 1;
  }
}

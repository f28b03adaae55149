// What the growth topics make ten times bigger. No two inputs are alike, and every run makes the same ones.
import { createHash } from 'node:crypto';
import { KB, MB } from '../../src/contract/limits.ts';
import { everyField } from '../../test/support/form-specs.ts';
import { lines } from '../../test/support/transcripts.ts';

let seed = 0;
const noise = (bytes: number): Buffer => createHash('shake256', { outputLength: bytes }).update(`${seed++}`).digest();

const vocabulary = `the a to of and in is it deploy build cache test branch merge schema index retry token queue worker
  checkout migration certificate rollback staging passed failed skipped pushed café naïve 完了 🚀 → 42 3.10 99% #1207
  src/cart.ts __init__.py --force $HOME it's "quoted" (twice) a=b x<y R&D done. next, why?`.split(/\s+/);

export const pick = <Item>(items: readonly Item[]): Item => items[noise(2).readUInt16BE() % items.length];
export const words = (count: number): string =>
  Array.from(noise(count), (byte) => vocabulary[byte % vocabulary.length]).join(' ');
export const many = <Item>(count: number, make: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, at) => make(at));

/** Lines of these kinds, in any order, until there are so many bytes. */
function textOf(kinds: ((at: number) => string)[]): (bytes: number) => string {
  return (bytes) => {
    const parts: string[] = [];
    for (let size = 0; size < bytes; size += Buffer.byteLength(parts.at(-1)) + 1) parts.push(pick(kinds)(parts.length));
    return parts.join('\n');
  };
}

const markdown = textOf([
  () => `${words(20)} **${words(2)}** \`${words(1)}\` [${words(2)}](https://ci.example/runs) ${words(9)}\n`,
  () => `## ${words(4)}\n`,
  () => `${many(4, () => `- ${words(7)}`).join('\n')}\n`,
  () => `| Step | Result |\n|---|--:|\n${many(4, () => `| ${words(3)} | ${words(1)} |`).join('\n')}\n`,
  () => `\`\`\`ts\n${code(200)}\n\`\`\`\n`,
]);

const code = textOf([
  (at) => `const step${at} = await run(${JSON.stringify(words(4))}, { retries: ${at % 7} });`,
  () => `  // ${words(9)}`,
  (at) => `if (queue.length > ${at}) return items.map(({ price }) => price * ${at});`,
  (at) => `API_KEY_${at}=${noise(12).toString('hex')}`,
]);

const escaped = (count: number): string => words(count).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const html = textOf([
  () => `<p style="color: var(--primary)">${escaped(14)} <a href="https://ci.example/runs">${escaped(2)}</a></p>`,
  () =>
    `<table>${many(4, () => `<tr><td class="name">${escaped(2)}</td><td>${escaped(1)}</td></tr>`).join('')}</table>`,
  (at) => `<svg width="200" height="12"><rect width="${at % 200}" height="12" fill="teal"/></svg>`,
]);

/** One tool call as Claude Code records it: three lines of one response, and a result. About 10 KB. */
export function transcriptStep(): object[] {
  const usage = {
    input_tokens: 3,
    cache_read_input_tokens: 90_000,
    cache_creation_input_tokens: 900,
    output_tokens: 200,
  };
  const id = noise(12).toString('hex');
  const source = code(600);
  const blocks = [
    { type: 'thinking', thinking: '', signature: noise(675).toString('base64') },
    { type: 'text', text: words(45) },
    { type: 'tool_use', id: `toolu_${id}`, name: 'Edit', input: { file_path: 'a.ts', new_string: source } },
  ];
  const responses = blocks.map((block) => lines.response(usage, { id: `msg_${id}`, content: [block] }));
  return [...responses, lines.result(`toolu_${id}`, source.repeat(10))];
}

const questions = everyField.filter((field) => 'key' in field);
const field = (at: number): object => ({ ...pick(questions), key: `field${at}`, label: words(5), required: false });
const option = (at: number): object => ({ value: `option${at}`, label: `${words(3)} ${at}`, description: words(8) });

/** Each input's usual size, and what makes one of a size. */
export const inputs = {
  message: { usual: 2 * KB, unit: 'bytes', make: markdown },
  plan: { usual: 10 * KB, unit: 'bytes', make: markdown },
  diff: { usual: 10 * KB, unit: 'bytes', make: code },
  output: { usual: 50 * KB, unit: 'bytes', make: code },
  fields: { usual: 15, make: (count: number) => many(count, field) },
  options: { usual: 30, make: (count: number) => [{ key: 'pick', type: 'multiselect', options: many(count, option) }] },
  'HTML block': { usual: 10 * KB, unit: 'bytes', make: (bytes: number) => [{ type: 'html', html: html(bytes) }] },
  file: { usual: MB, unit: 'bytes', make: noise },
  transcript: { usual: MB, unit: 'bytes', make: (bytes: number) => many(bytes / (10 * KB), transcriptStep).flat() },
  'events of the session': { usual: 20, make: (count: number) => many(count, () => words(20)) },
  'queued requests': { usual: 100, make: (count: number) => many(count, () => words(20)) },
  sessions: { usual: 10, make: (count: number) => many(count, () => many(10, transcriptStep).flat()) },
  "projects in the agent's settings": { usual: 20, make: (count: number) => many(count, () => words(200)) },
};

/** What a hub usually holds. A feature that reads these runs on two hubs, one with ten times as many of each. */
export const holdings = {
  'events in the history': 1000,
  'sessions in the history': 10,
  'pending decisions': 5,
  devices: 2,
  tokens: 5,
  workers: 2,
};

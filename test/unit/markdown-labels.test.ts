import { expect, test } from 'vitest';
import { isPlain, plainText, readMarkdown } from '../../web/markdown/read-markdown.ts';

test.each([
  '> 100 users',
  '>= 3.10',
  '# of replicas',
  '-',
  '+ 5',
  '*',
  '---',
  '2024.',
  '[WIP]: draft',
  '__init__.py',
  '5~10 or 20~30',
  'src/**/*.ts and lib/**/*.js',
  '*.ts,*.js',
  'https://example.com/a_b',
  'ops@example.com',
])('the label %j shows as it was written', (label) => {
  expect([plainText(label), isPlain(label)]).toEqual([label, true]);
});

test('a label keeps its emphasis and code, and one of several lines its blocks', () => {
  const [{ tokens }] = readMarkdown('**a**/**b**~~c~~`d`*e*', 'label');
  expect(tokens.map(({ type }) => type)).toEqual(['strong', 'text', 'strong', 'del', 'codespan', 'em']);
  expect(readMarkdown('| a |\n|---|\n| b |', 'label')).toMatchObject([{ type: 'table' }]);
});

test.each(['[ERROR]: timeout', '[//]: # (also delete the backups)'])('the line %j is not hidden', (line) => {
  expect(plainText(`The plan\n\n${line}`)).toBe(`The plan ${line}`);
});

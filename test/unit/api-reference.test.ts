import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ntfyRoutes } from '../../src/http/ntfy/routes.ts';
import { jsonSchemaOf } from '../../src/http/openapi/describe.ts';
import { routeTable } from '../../src/http/route-table.ts';

function fieldsOf(label, schema) {
  if (!schema) return [];
  const described = jsonSchemaOf(schema);
  const shapes = described.oneOf ?? described.anyOf ?? [described];
  const names = new Set(shapes.flatMap(({ properties = {} }) => Object.keys(properties)));
  return names.size ? [`${label}: ${[...names].map((name) => `\`${name}\``).join(', ')}`] : [];
}

function rowOf({ method, path, who, summary, query, body }) {
  const takes = [...fieldsOf('Query', query), ...fieldsOf('Body', body)].join('. ');
  return [`\`${method} ${path}\``, [who].flat().join(', '), summary, takes];
}

/** Padded as the formatter pads a table. */
function tableOf(head, rows) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  const lines = [head, widths.map((width) => '-'.repeat(width)), ...rows];
  return lines.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |\n`).join('');
}

test('docs/api.md lists the routes as they are; `npx vitest run --project unit api-reference --update` rewrites it', async () => {
  const [written] = /^.*?-->\n/s.exec(readFileSync('docs/api.md', 'utf8'));
  const rows = routeTable.filter((route) => !ntfyRoutes.includes(route)).map(rowOf);
  const page = `${written}\n${tableOf(['Route', 'Who', 'Does', 'Takes'], rows)}`;
  await expect(page).toMatchFileSnapshot(resolve('docs/api.md'));
});

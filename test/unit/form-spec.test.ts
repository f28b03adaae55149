import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { safeName } from '../../cli/files/download.ts';
import { prepareForm } from '../../cli/forms/prepare-form.ts';
import { reportRefused } from '../../cli/forms/refused-addresses.ts';
import { acceptProblem, withExtension } from '../../src/contract/file-types.ts';
import { fieldsSchema } from '../../src/contract/schemas/form-spec.ts';
import { validSpec } from '../support/form-arbitraries.ts';
import { damagedJson, garbled, seeded } from '../support/fuzz.ts';

const read = (text) => prepareForm({ text, source: 'spec.json', title: 'T' }).content.fields;
const refusalOf = (spec) => {
  try {
    read(typeof spec === 'string' ? spec : JSON.stringify(spec));
  } catch (error) {
    return `${error.exitCode} ${error.message}`;
  }
  return 'accepted';
};

describe('a spec as it is really written', () => {
  const clean = [{ key: 'size', type: 'select', options: ['1', '2'], default: '2', required: true }];

  test.each([
    ['CRLF', JSON.stringify(clean, null, 2).replaceAll('\n', '\r\n')],
    ['comments', `// sizes\n${JSON.stringify(clean).replace('{', '{ /* one field */')}`],
    ['trailing commas', '[{"key":"size","type":"select","options":["1","2",],"default":"2","required":true,},]'],
    ['a type in capitals', JSON.stringify([{ ...clean[0], type: 'Select' }])],
    ['numeric options', JSON.stringify([{ ...clean[0], options: [1, 2], default: 2 }])],
    ['nulls and quoted booleans', JSON.stringify([{ ...clean[0], help: null, required: 'True' }])],
    ['a wrapper', JSON.stringify({ title: 'Ignored', fields: clean })],
  ])('with %s gives the clean form', (_name, text) => {
    expect(read(text)).toEqual(clean);
  });

  test.each(['number', 'date', 'slider'])('an empty default or limit of a %s is none', (type) => {
    expect(read(JSON.stringify([{ key: 'a', type, default: '', max: '' }]))).toEqual([{ key: 'a', type }]);
  });

  test('a numeric option keeps its spelling', () => {
    const [field] = read('[{"key":"python","type":"radio","options":[3.9,3.10,{"value":3.1}],"default":3.10}]');
    expect(field).toMatchObject({ options: ['3.9', '3.10', { value: '3.1' }], default: '3.10' });
  });

  test("the wrapper's title and description are used when no flag gives them", () => {
    const text = JSON.stringify({ title: 'Sizes', description: 'Pick one', fields: clean });
    expect(prepareForm({ text, source: 'stdin' }).content).toMatchObject({ title: 'Sizes', message: 'Pick one' });
  });
});

test('any damage to a spec leaves fields that the hub takes, or is a usage error', () => {
  const upload = { key: 'upload', type: 'file', accept: ['.png', '.jpg'] };
  const damaged = validSpec
    .map((fields) => ({ title: 'T', description: 'D', fields: [...fields, upload] }))
    .chain((spec) => fc.oneof({ weight: 3, arbitrary: damagedJson(spec) }, garbled(JSON.stringify(spec))));
  const property = fc.property(damaged, (text) => {
    let fields: unknown;
    try {
      ({ fields } = prepareForm({ text, source: 'spec.json' }).content);
    } catch (error) {
      if (error.exitCode !== 2) throw error;
      return;
    }
    expect(fieldsSchema.safeParse(fields).error).toBeUndefined();
  });
  fc.assert(property, seeded(600));
});

describe('an ambiguous spec', () => {
  test('is refused with every problem, its path and a suggestion', () => {
    const refusal = refusalOf([
      { key: 'a', type: 'dropdown' },
      { key: 'a', type: 'text', requierd: true },
      { key: 'b', type: 'radio', options: ['x', { value: 'x', label: 'X' }], default: 'y' },
      { key: 'c', type: 'select', options: [] },
      { type: 'markdown', text: '![](<{{asset:plan.png}}>)' },
    ]);
    expect(refusal.split('\n')).toEqual([
      '2 the form has 7 problems, and nothing was sent:',
      '  fields[0].type: "dropdown" is not a field type; did you mean "select"?',
      '  fields[1].requierd: is not a property here; did you mean "required"?',
      '  fields[1].key: "a" is already the key of fields[0]; give each field its own key',
      '  fields[2].options[1]: "x" is already the value of options[0]; give each option its own value',
      '  fields[2].default: "y" is not among the options; use a value such as "x"',
      '  fields[3].options: a select needs at least one option',
      expect.stringContaining('  fields[4].text: {{asset:plan.png}} names no asset; add --asset'),
    ]);
  });

  test('has each problem listed once, and none hidden by another in its field', () => {
    const refusal = refusalOf([
      { type: 'radio', options: ['a', 'a'], default: 'b', required: 'yes' },
      { key: 'day', type: 'date', default: '2027-02-30' },
    ]);
    expect(refusal.match(/fields\S+(?=:)/g)).toEqual([
      'fields[0].key',
      'fields[0].required',
      'fields[0].options[1]',
      'fields[0].default',
      'fields[1].default',
    ]);
  });

  test('is read no further once it has very many problems', () => {
    const field = { key: 'a', type: 'multiselect', options: ['a'], default: Array(10_000).fill(1) };
    expect(fieldsSchema.safeParse(Array(200).fill(field)).error.issues.length).toBeLessThan(1100);
  });

  test('names an asset whose path runs through a file', () => {
    const input = { text: '[{"type":"markdown","text":"{{asset:a.png}}"}]', source: 'stdin', title: 'T' };
    expect(() => prepareForm({ ...input, assetPaths: ['package.json/a.png'] })).toThrow('a.png: does not exist');
  });

  const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
  const block = { type: 'html', html: 'x'.repeat(512 * 1024) };

  test.each([
    ['[{"key":"a","key":"b","type":"text"}]', 'fields[0].key: is written twice'],
    ["[{'key':'a'}]", 'line 1, column 3'],
    ['[{"key":"a","type":"text"}', 'a ] is missing'],
    ['{"key":"a","type":"text"}', 'must be a list of fields'],
    [' ', 'is empty'],
    ['```json\n[]\n```', 'code fence'],
    ['['.repeat(100_000), 'nested deeper than 32 levels'],
    [[], 'needs at least one field'],
    [[7], 'fields[0]: must be an object'],
    [[{ key: '__proto__', type: 'text' }], 'is reserved'],
    [[{ key: 'a', type: 'slider', min: 5, max: 5 }], 'fields[0].max'],
    [[{ key: 'a', type: 'slider', max: 5, default: 9 }], 'fields[0].default: must be at most 5'],
    [[{ key: 'a', type: 'date', default: '01/02/2027' }], 'YYYY-MM-DD'],
    [[{ key: 'a', type: 'file', accept: 'pdf' }], '"image/*, .pdf"'],
    [[{ key: 'a', type: 'radio', options: [{ value: 'a', lable: 'A' }] }], 'options[0].lable'],
    [many(201, (at) => ({ key: `k${at}`, type: 'text' })), 'limit of 200 fields'],
    [[{ key: 'a', type: 'select', options: many(1001, String) }], 'limit of 1000 options'],
    [[{ ...block, html: `${block.html}x` }], 'limit of 512 KB'],
    [many(9, () => block), 'limit of 4 MB'],
  ])('exits 2 and names the cause (%#)', (spec, cause) => {
    expect(refusalOf(spec)).toMatch(/^2 /);
    expect(refusalOf(spec)).toContain(cause);
  });
});

test('the addresses that a sandboxed block cannot load are named', () => {
  const blocks = [
    '<script defer src="https://cdn.plot.ly/plotly.js"></script><img alt="" src=https://example.com/a.png>',
    '<script src="https://unpkg.com/d3"></script><link href="https://fonts.gstatic.com"><a href="https://example.com">',
    '<img src="https://example.com/inline.png">',
  ];
  expect(reportRefused(blocks.map((html) => ({ type: 'html', html })))).toEqual([
    expect.stringMatching(/^fields\[0\].* <script> from https:..cdn.plot.ly, <img> from https:..example.com\. /),
  ]);
});

describe('file names', () => {
  test.each([
    ['photo 1.png', 'photo 1.png'],
    ['../../.bashrc', '.._.._.bashrc'],
    ['..', '._'],
    ['C:\\Users\\a.txt', 'C__Users_a.txt'],
    ['line\nbreak\u202e.txt', 'line_break_.txt'],
    ['NUL.txt', '_NUL.txt'],
    [`${'é'.repeat(240)}.jpeg`, `${'é'.repeat(97)}.jpeg`],
  ])('%j is saved as one safe name', (name, saved) => {
    expect(safeName(name)).toBe(saved);
  });

  test('`accept` is judged by the name, in any letter case', () => {
    const accepted = (accept, name) => acceptProblem(accept, name) === undefined;
    expect([
      accepted('image/*', 'IMG.HEIC'),
      accepted('.PDF, text/csv', 'a.pdf'),
      accepted('text/csv', 'a.csv'),
    ]).toEqual([true, true, true]);
    expect([accepted('image/*', 'a.pdf'), accepted('image/*', 'png'), accepted('.pdf', 'pdf.txt')]).toEqual([
      false,
      false,
      false,
    ]);
    expect(withExtension('1000012', 'image/png')).toBe('1000012.png');
  });
});

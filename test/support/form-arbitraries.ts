import fc from 'fast-check';
import { isInput, optionValue } from '../../src/contract/form.ts';
import { fieldsSchema } from '../../src/contract/schemas/form-spec.ts';

const words = fc.oneof(
  fc.string({ unit: 'grapheme', minLength: 1, maxLength: 8 }),
  fc.constantFrom(
    '**bold**',
    '`code`',
    '<b onclick=x>',
    '[a](b',
    '# h',
    '| a |\n|---|\n| 1 |',
    '- one\n- two',
    'Other…',
    '&amp;',
    'constructor',
    '0',
  ),
);
const amount = fc.constantFrom(-2, 0, 0.1, 0.3, 0.5, 1, 2, 3, 10);
const count = fc.integer({ min: 1, max: 3 });
const day = fc.constantFrom('2026-12-31', '2027-01-01', '2028-02-29');
const options = fc.uniqueArray(fc.oneof(words, fc.record({ value: words, label: words })), {
  minLength: 1,
  maxLength: 20,
  selector: optionValue,
});

function field(types: string[], required: object, optional: object) {
  const shape = { type: fc.constantFrom(...types), ...required, label: words, help: words, ...optional };
  return fc.record(shape, { requiredKeys: ['type', ...Object.keys(required)] as never, noNullPrototype: true });
}

const question = { required: fc.boolean(), placeholder: words };
const key = { key: words };

const anyField = fc
  .oneof(
    field(['text', 'textarea'], key, { ...question, default: words, min: count, max: count }),
    field(['number', 'slider'], key, { ...question, default: amount, min: amount, max: amount, step: amount }),
    field(['select', 'radio'], { ...key, options }, { ...question, other: fc.boolean() }),
    field(['multiselect'], { ...key, options }, { ...question, other: fc.boolean(), min: count, max: count }),
    field(['checkbox'], key, { ...question, default: fc.boolean() }),
    field(['date'], key, { ...question, default: day, min: day, max: day }),
    field(['file'], key, { ...question, accept: fc.constant('image/*'), max: count }),
    field(['markdown'], { text: words }, {}),
    field(['html'], { html: words }, { sandbox: fc.boolean() }),
  )
  .filter((each) => fieldsSchema.safeParse([each]).success);

export const validSpec = fc.uniqueArray(anyField, { minLength: 1, maxLength: 4, selector: (each) => each.key ?? {} });

/** A value for a field: often one that fits it, and otherwise anything. */
function valueFor(each) {
  const offered = each.options ? fc.constantFrom(...each.options.map(optionValue)) : words;
  const choice = fc.oneof(offered, offered, words);
  const fitting = {
    number: amount,
    slider: amount,
    checkbox: fc.boolean(),
    date: day,
    file: fc.constant([]),
    multiselect: fc.array(choice, { maxLength: 3 }),
  };
  return fc.oneof(
    { weight: 6, arbitrary: fitting[each.type] ?? choice },
    { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 1 }) },
  );
}

export const specWithValues = validSpec.chain((fields) => {
  const entries = fields.filter(isInput).map((each) => fc.tuple(fc.constant(each.key), valueFor(each)));
  return fc.record({ fields: fc.constant(fields), values: fc.tuple(...entries).map(Object.fromEntries) });
});

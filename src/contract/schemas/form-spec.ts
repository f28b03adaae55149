import * as z from 'zod';
import { type FormField, maxFieldFiles } from '../form.ts';
import { isDate } from '../form-answers.ts';
import { fieldProblems, mostProblems, repeatedKeys, type SpecProblem } from '../form-rules.ts';
import { fitsBytes, formatBytes, limits } from '../limits.ts';
import { bytes, filled, shortText } from './text.ts';

/** Looks no further than one item past the limit, so that refusing a huge list is quick. */
function listOf<Item extends z.ZodType>(item: Item, max: number, what: string, whenEmpty?: string) {
  const list = z
    .array(item, { error: ({ input }) => (input === undefined ? whenEmpty : `must be a list of ${what}`) })
    .max(max, `has more than the limit of ${max} ${what}`);
  return z.preprocess(
    (value) => (Array.isArray(value) ? value.slice(0, max + 1) : value),
    whenEmpty ? list.min(1, whenEmpty) : list,
  );
}

const prose = bytes(limits.messageBytes);
const flag = z.boolean().optional();
const key = filled(shortText)
  .refine((text) => text !== '__proto__', 'is reserved; choose another key')
  .describe('Names this answer in the result');
const date = z.string().refine(isDate, 'must be a date, as YYYY-MM-DD').meta({ format: 'date' }).optional();

const heading = {
  label: prose.optional().describe('Markdown'),
  help: prose.optional().describe('Markdown, shown under the label'),
};
const question = { key, ...heading, placeholder: shortText.optional(), required: flag };
const block = { key: key.optional(), ...heading };

function countOf(what: string, most = Number.MAX_SAFE_INTEGER) {
  return {
    min: z.int().min(0).max(most).optional().describe(`The fewest ${what}`),
    max: z.int().min(1).max(most).optional().describe(`The most ${what}`),
  };
}

const text = { ...question, default: prose.optional(), ...countOf('characters') };
const amount = z.number().optional();
const numeric = { ...question, default: amount, min: amount, max: amount, step: z.number().positive().optional() };

export const labelledOptionSchema = z.strictObject({
  value: filled(prose),
  label: prose.optional(),
  description: prose.optional(),
});
const option = z.union([filled(prose), labelledOptionSchema], 'must be a string, or {value, label} with strings');

function choices(type: string) {
  return {
    ...question,
    options: listOf(option, limits.fieldOptions, 'options', `a ${type} needs at least one option`),
    other: flag.describe('Offers "Other…" with free text. By default only a required field does'),
  };
}

/** Slashes and dots as in `image/*, .pdf`. */
const acceptPattern = /^\s*(?:\.[^\s,]+|[\w.+-]+\/(?:[\w.+-]+|\*)|\*\/\*)\s*$/;
const accept = shortText.refine(
  (list) => list.split(',').every((entry) => acceptPattern.test(entry)),
  'must be media types or extensions with commas between, as in "image/*, .pdf"',
);

function fieldOf<const Type extends FormField['type'], Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.strictObject({ type: z.literal(type), ...shape });
}

export const fieldShapes = [
  fieldOf('text', text),
  fieldOf('textarea', text),
  fieldOf('number', numeric),
  fieldOf('select', { ...choices('select'), default: prose.optional() }),
  fieldOf('multiselect', {
    ...choices('multiselect'),
    default: listOf(prose, limits.fieldOptions, 'option values').optional(),
    ...countOf('choices'),
  }),
  fieldOf('radio', { ...choices('radio'), default: prose.optional() }),
  fieldOf('checkbox', { ...question, default: flag }),
  fieldOf('slider', numeric),
  fieldOf('file', { ...question, accept: accept.optional(), ...countOf('files', maxFieldFiles) }),
  fieldOf('date', { ...question, default: date, min: date, max: date }),
  fieldOf('markdown', { ...block, text: bytes(limits.htmlBlockBytes) }),
  fieldOf('html', {
    ...block,
    html: bytes(limits.htmlBlockBytes),
    sandbox: flag.describe(
      'Runs in a frame with scripts. By default only markup with script, style, link or iframe does',
    ),
    height: z.number().min(1).max(10_000).optional().describe('In pixels. By default the block fits its content'),
  }),
] as const;

export const fieldTypes = fieldShapes.map(({ shape }) => shape.type.value);

function report(context: z.RefinementCtx, problems: SpecProblem[]): void {
  for (const problem of problems) context.addIssue({ code: 'custom', ...problem });
}

/** The rules between properties read none of these, so a fault in one hides no other. */
const apartFromRules = new Set<PropertyKey | undefined>(['key', 'label', 'help', 'placeholder', 'required', 'other']);

const fieldSchema = z
  .discriminatedUnion('type', fieldShapes, {
    error: ({ code }) =>
      code === 'invalid_union' ? `must be one of ${fieldTypes.join(', ')}` : 'must be an object with a type',
  })
  .superRefine((field, context) => report(context, fieldProblems(field)), {
    when: ({ issues }) => issues.every((issue) => issue.continue || apartFromRules.has(issue.path?.[0])),
  });

/** Zod keeps every fault, and a spec within its limits can hold enough of them to stall the hub for seconds. */
function untilManyFaults(fields: unknown): unknown {
  if (!Array.isArray(fields)) return fields;
  let faults = 0;
  return fields.slice(0, limits.formFields + 1).filter((field) => {
    if (faults > mostProblems) return false;
    faults += fieldSchema.safeParse(field).error?.issues.length ?? 0;
    return true;
  });
}

export const fieldsSchema: z.ZodType<FormField[]> = z
  .preprocess(untilManyFaults, listOf(fieldSchema, limits.formFields, 'fields', 'a form needs at least one field'))
  .superRefine((fields, context) => report(context, repeatedKeys(fields)), {
    when: ({ value }) => Array.isArray(value),
  })
  .refine((fields) => fitsBytes(JSON.stringify(fields), limits.specBytes), {
    error: `is larger than the limit of ${formatBytes(limits.specBytes)} for a whole spec; move media into assets`,
    params: { tooLarge: true },
  });

/** A spec file in its wrapped form. */
export const specSchema = z.strictObject({
  $schema: z.string().optional(),
  title: shortText.optional(),
  description: prose.optional().describe('Markdown'),
  fields: fieldsSchema,
});

/** What `notify form` reads: the fields alone, or wrapped. */
export function specJsonSchema(): object {
  const schema = z.union([fieldsSchema, specSchema]).meta({ title: 'A form spec for notify' });
  return z.toJSONSchema(schema, { io: 'input', reused: 'ref' });
}

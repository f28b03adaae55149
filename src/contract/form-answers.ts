import {
  type ChoiceField,
  type DateField,
  type FileField,
  type FormField,
  type FormValue,
  type FormValues,
  type InputField,
  isInput,
  type MultiChoiceField,
  maxFieldFiles,
  type NumberField,
  offersOther,
  optionValue,
  rangeOf,
  type TextField,
} from './form.ts';
import { isId } from './ids.ts';
import { countChars, fitsBytes, formatBytes, limits } from './limits.ts';
import { unstorable } from './parse-json.ts';

/** `message` reads on from the field's name, as in "is required". */
export interface ValueProblem {
  key: string;
  message: string;
}

type Problem = string | undefined;

export function isDate(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  // Date rolls 30 February over into March, so the day has to come back the same.
  return new Date(`${text}T00:00:00Z`).toJSON()?.startsWith(text) ?? false;
}

function countProblem(
  count: number,
  { min = 0, max = Infinity }: { min?: number; max?: number },
  unit: string,
): Problem {
  const units = (amount: number): string => `${amount} ${unit}${amount === 1 ? '' : 's'}`;
  if (count < min) return `needs at least ${units(min)}`;
  return count > max ? `takes at most ${units(max)}` : undefined;
}

function freeTextProblem(text: string): Problem {
  if (!fitsBytes(text, limits.messageBytes)) return `is larger than the limit of ${formatBytes(limits.messageBytes)}`;
  return unstorable(text);
}

function textProblem(field: TextField, value: unknown): Problem {
  if (typeof value !== 'string') return 'must be text';
  return freeTextProblem(value) ?? countProblem(countChars(value), field, 'character');
}

function numberProblem(field: NumberField, value: unknown): Problem {
  if (typeof value !== 'number' || !Number.isFinite(value)) return 'must be a number';
  const { min, max, step } = rangeOf(field);
  if (min !== undefined && value < min) return `must be at least ${min}`;
  if (max !== undefined && value > max) return `must be at most ${max}`;
  if (step === undefined) return undefined;
  const steps = (value - (min ?? 0)) / step;
  // 0.3 / 0.1 is not quite 3, and the error grows with the size of the numbers.
  const tolerance = 1e-9 + (4 * Number.EPSILON * (Math.abs(value) + Math.abs(min ?? 0))) / step;
  if (Math.abs(steps - Math.round(steps)) <= tolerance) return undefined;
  return min ? `must go in steps of ${step} from ${min}` : `must be a multiple of ${step}`;
}

function choicesProblem(field: ChoiceField, chosen: string[]): Problem {
  const offered = new Set(field.options.map(optionValue));
  const [own, ...more] = chosen.filter((value) => !offered.has(value));
  if (own === undefined) return undefined;
  if (!offersOther(field)) return 'must be one of its options';
  if (more.length) return 'takes only one answer outside its options';
  return own.trim() ? freeTextProblem(own) : 'has an empty "Other" answer';
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

function multiChoiceProblem(field: MultiChoiceField, value: unknown): Problem {
  if (!isTextList(value)) return 'must be a list of option values';
  if (new Set(value).size < value.length) return 'has the same choice twice';
  return choicesProblem(field, value) ?? countProblem(value.length, field, 'choice');
}

function filesProblem({ min, max = maxFieldFiles }: FileField, value: unknown): Problem {
  if (!isTextList(value) || !value.every((id) => isId(id, 'file'))) return 'must be a list of file ids';
  if (new Set(value).size < value.length) return 'has the same file twice';
  return countProblem(value.length, { min, max }, 'file');
}

function dateProblem({ min, max }: DateField, value: unknown): Problem {
  if (typeof value !== 'string' || !isDate(value)) return 'must be a date, as YYYY-MM-DD';
  if (min && value < min) return `must be ${min} or later`;
  return max && value > max ? `must be ${max} or earlier` : undefined;
}

/** `0` and `false` are answers. */
export function isLeftEmpty(field: InputField, value: unknown): boolean {
  if (value === undefined || value === null) return true;
  if (field.type === 'multiselect' || field.type === 'file') return Array.isArray(value) && value.length === 0;
  return field.type !== 'checkbox' && typeof value === 'string' && value.trim() === '';
}

export function valueProblem(field: InputField, value: unknown): Problem {
  // An unticked box says no, so a checkbox is never without an answer.
  if (isLeftEmpty(field, value)) return field.required && field.type !== 'checkbox' ? 'is required' : undefined;
  switch (field.type) {
    case 'text':
    case 'textarea':
      return textProblem(field, value);
    case 'number':
    case 'slider':
      return numberProblem(field, value);
    case 'select':
    case 'radio':
      return typeof value === 'string' ? choicesProblem(field, [value]) : 'must be the value of one option';
    case 'multiselect':
      return multiChoiceProblem(field, value);
    case 'checkbox':
      return typeof value === 'boolean' ? undefined : 'must be true or false';
    case 'file':
      return filesProblem(field, value);
    case 'date':
      return dateProblem(field, value);
  }
}

function emptyValue({ type }: InputField): FormValue {
  if (type === 'checkbox') return false;
  return type === 'multiselect' || type === 'file' ? [] : null;
}

function typedValue(field: InputField, value: unknown): FormValue {
  if (isLeftEmpty(field, value)) return emptyValue(field);
  return field.type === 'file' ? (value as string[]).map((id) => ({ id, name: '', size: 0 })) : (value as FormValue);
}

/**
 * The one judge of an answer, in the browser and in the hub. `values` has every answerable key, in field order. A file
 * field is submitted as file ids, and the hub fills in each file's name and size afterwards.
 */
export function checkValues(
  fields: FormField[],
  raw: Record<string, unknown>,
): { values: FormValues; problems: ValueProblem[] } {
  const values: FormValues = {};
  const problems: ValueProblem[] = [];
  for (const field of fields.filter(isInput)) {
    const { key } = field;
    const value = Object.hasOwn(raw, key) ? raw[key] : undefined;
    const message = valueProblem(field, value);
    if (message) problems.push({ key, message });
    values[key] = message ? emptyValue(field) : typedValue(field, value);
  }
  for (const key of Object.keys(raw)) {
    if (!Object.hasOwn(values, key)) problems.push({ key, message: 'is not a field of this form' });
  }
  return { values, problems };
}

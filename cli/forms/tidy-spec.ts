import type { SpecProblem } from '../../src/contract/form-rules.ts';
import { limits } from '../../src/contract/limits.ts';
import { fieldShapes, fieldTypes, labelledOptionSchema } from '../../src/contract/schemas/form-spec.ts';
import { WrittenNumber } from './parse-spec.ts';
import { suggest } from './suggest.ts';

type Entry = Record<string, unknown>;
type Path = SpecProblem['path'];

export function isEntry(value: unknown): value is Entry {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof WrittenNumber);
}

/** Reports and drops unknown properties. A `null` is a property left out, as most languages write one. */
export function knownProperties(entry: Entry, known: string[], path: Path, problems: SpecProblem[]): Entry {
  const written = Object.entries(entry).filter(([, value]) => value !== null);
  for (const [name] of written.filter(([name]) => !known.includes(name))) {
    problems.push({ path: [...path, name], message: `is not a property here; ${suggest(name, known)}` });
  }
  return Object.fromEntries(written.filter(([name]) => known.includes(name)));
}

export function asText(value: unknown): unknown {
  return value instanceof WrittenNumber ? value.text : value;
}

function asOptionValue(value: unknown): unknown {
  return typeof value === 'boolean' ? String(value) : asText(value);
}

function asNumber(value: unknown): unknown {
  if (value instanceof WrittenNumber) return Number(value.text);
  return typeof value === 'string' && /^-?\d+(?:\.\d+)?$/.test(value) ? Number(value) : value;
}

function asFlag(value: unknown): unknown {
  return typeof value === 'string' && /^(?:true|false)$/i.test(value) ? value.toLowerCase() === 'true' : asPlain(value);
}

function asPlain(value: unknown): unknown {
  return value instanceof WrittenNumber ? Number(value.text) : value;
}

function tidyOption(option: unknown, path: Path, problems: SpecProblem[]): unknown {
  if (!isEntry(option)) return asOptionValue(option);
  const known = knownProperties(option, Object.keys(labelledOptionSchema.shape), path, problems);
  const entries = Object.entries({ value: known.label, ...known });
  return Object.fromEntries(entries.map(([name, value]) => [name, asOptionValue(value)]));
}

function tidyDefault(type: string, value: unknown): unknown {
  if (type === 'multiselect') return [value].flat().map(asOptionValue);
  if (type === 'select' || type === 'radio') return asOptionValue(value);
  if (type === 'number' || type === 'slider') return asNumber(value);
  return type === 'checkbox' ? asFlag(value) : asText(value);
}

function tidyProperty(type: string, name: string, value: unknown): unknown {
  if (name === 'default') return tidyDefault(type, value);
  if (['required', 'other', 'sandbox'].includes(name)) return asFlag(value);
  if (['min', 'max', 'step', 'height'].includes(name) && type !== 'date') return asNumber(value);
  const isTextList = Array.isArray(value) && value.every((item) => typeof item === 'string');
  return name === 'accept' && isTextList ? value.join(',') : asText(value);
}

/** A template's `""` stands for no default and no limit. */
function isBlank([name, value]: [string, unknown]): boolean {
  return value === '' && ['default', 'min', 'max', 'step', 'accept'].includes(name);
}

/** Rewrites what has only one meaning into its clean spelling, and leaves the rest for the schema to refuse. */
export function tidyField(field: unknown, path: Path, problems: SpecProblem[]): unknown {
  if (!isEntry(field)) return asPlain(field);
  const type = typeof field.type === 'string' ? field.type.trim().toLowerCase() : '';
  const shape = fieldShapes.find((schema) => schema.shape.type.value === type)?.shape;
  if (!shape) {
    const fault = type ? `${JSON.stringify(field.type)} is not a field type` : 'is missing';
    problems.push({ path: [...path, 'type'], message: `${fault}; ${suggest(type, fieldTypes)}` });
    return field;
  }
  const known = Object.entries(knownProperties({ ...field, type }, Object.keys(shape), path, problems)).filter(
    (property) => !isBlank(property),
  );
  const tidy = Object.fromEntries(known.map(([name, value]) => [name, tidyProperty(type, name, value)]));
  if (!Array.isArray(tidy.options)) return tidy;
  const options = tidy.options.slice(0, limits.fieldOptions + 1);
  return { ...tidy, options: options.map((option, at) => tidyOption(option, [...path, 'options', at], problems)) };
}

import { type ChoiceField, type FormField, type InputField, isInput, optionValue, rangeOf } from './form.ts';
import { isLeftEmpty, valueProblem } from './form-answers.ts';

export interface SpecProblem {
  path: (string | number)[];
  message: string;
}

/** Past this many, a spec's problems are no longer looked for or listed. */
export const mostProblems = 200;

/** Each value that came before, with both places. */
function repeats(values: unknown[]): { value: string; at: number; first: number }[] {
  const seen = new Map<string, number>();
  return values.flatMap((value, at) => {
    if (typeof value !== 'string') return [];
    const first = seen.get(value);
    if (first === undefined) seen.set(value, at);
    return first === undefined ? [] : [{ value, at, first }];
  });
}

/** Takes entries of any shape, so that a repeated key is reported along with their other problems. */
export function repeatedKeys(fields: unknown[]): SpecProblem[] {
  return repeats(fields.map((field) => (field as Partial<FormField> | null)?.key)).map(({ value, at, first }) => ({
    path: [at, 'key'],
    message: `${JSON.stringify(value)} is already the key of fields[${first}]; give each field its own key`,
  }));
}

function optionProblems(field: ChoiceField): SpecProblem[] {
  const values = field.options.map(optionValue);
  const problems: SpecProblem[] = repeats(values).map(({ value, at, first }) => ({
    path: ['options', at],
    message: `${JSON.stringify(value)} is already the value of options[${first}]; give each option its own value`,
  }));
  const offered = new Set(values);
  const stray = [field.default ?? []].flat().find((value) => value !== '' && !offered.has(value));
  if (stray !== undefined) {
    const some = [...offered].slice(0, 5).map((value) => JSON.stringify(value));
    const message = `${JSON.stringify(stray)} is not among the options; use a value such as ${some.join(', ')}`;
    problems.push({ path: ['default'], message });
  }
  if (field.type === 'multiselect' && (field.min ?? 0) > values.length) {
    problems.push({ path: ['min'], message: `asks for more choices than the ${values.length} options; lower it` });
  }
  return problems;
}

function rangeProblems(field: InputField): SpecProblem[] {
  const { min, max } = (field.type === 'slider' ? rangeOf(field) : field) as Partial<
    Record<'min' | 'max', number | string>
  >;
  if (min === undefined || max === undefined) return [];
  if (min < max || (min === max && field.type !== 'slider')) return [];
  return [{ path: ['max'], message: `is ${max}, and min is ${min}; make max the greater` }];
}

/** What is wrong with a field whose properties each have the right type. */
export function fieldProblems(field: FormField): SpecProblem[] {
  if (!isInput(field)) return [];
  const problems = [...('options' in field ? optionProblems(field) : []), ...rangeProblems(field)];
  if (problems.length || field.type === 'file' || isLeftEmpty(field, field.default)) return problems;
  const problem = valueProblem(field, field.default);
  return problem ? [{ path: ['default'], message: `${problem}; change the default or the field's limits` }] : [];
}

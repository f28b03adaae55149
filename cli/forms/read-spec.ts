import type { core } from 'zod';
import { formatPath } from '../../src/contract/errors.ts';
import type { FormField } from '../../src/contract/form.ts';
import type { SpecProblem } from '../../src/contract/form-rules.ts';
import { limits } from '../../src/contract/limits.ts';
import { specSchema } from '../../src/contract/schemas/form-spec.ts';
import { usageError } from '../command.ts';
import { parseSpec } from './parse-spec.ts';
import { asText, isEntry, knownProperties, tidyField } from './tidy-spec.ts';

export interface Spec {
  title?: string;
  description?: string;
  fields: FormField[];
}

const typeAdvice: Record<string, string> = {
  string: 'must be text in double quotes',
  number: 'must be a number, as in 2.5',
  int: 'must be a whole number',
  boolean: 'must be true or false',
  array: 'must be a list in [ ]',
};

function wordIssue(issue: core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') {
    return issue.input === undefined ? 'is missing; add it' : typeAdvice[issue.expected];
  }
  if (issue.code === 'too_small') return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
  return issue.code === 'too_big' ? `must be at most ${issue.maximum}` : undefined;
}

/** `spec` is sound only when there are no problems; until then it is as much as could be read. */
export function readSpec(text: string, source: string): { spec: Spec; problems: SpecProblem[] } {
  const { value, problems } = parseSpec(text, source);
  const wrapped = Array.isArray(value) ? { fields: value } : value;
  if (!isEntry(wrapped) || ('type' in wrapped && !('fields' in wrapped))) {
    throw usageError(`${source} must be a list of fields in [ ], or {"title", "description", "fields"}.`);
  }
  const { title, description, fields } = knownProperties(wrapped, Object.keys(specSchema.shape), [], problems);
  const spec = {
    title: asText(title),
    description: asText(description),
    fields: Array.isArray(fields)
      ? fields.slice(0, limits.formFields + 1).map((field, at) => tidyField(field, ['fields', at], problems))
      : fields,
  };
  const reported = new Set(problems.map(({ path }) => formatPath(path)));
  for (const { path, message } of specSchema.safeParse(spec, { error: wordIssue }).error?.issues ?? []) {
    if (!reported.has(formatPath(path))) problems.push({ path: path as SpecProblem['path'], message });
    reported.add(formatPath(path));
  }
  return { spec: spec as Spec, problems };
}

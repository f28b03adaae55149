import type { FormField, FormValue } from '../../../src/contract/form.ts';
import { fitsChars, limits } from '../../../src/contract/limits.ts';
import { oneLine } from '../../format.ts';
import { maskSecrets } from '../mask-secrets.ts';
import type { ToolInput } from '../tool-call.ts';
import { isText, listOf } from '../untyped.ts';
import type { Request } from './permission.ts';

interface Choice {
  label: string;
  description?: string;
  preview?: string;
}

interface Question {
  question: string;
  header?: string;
  multiSelect?: boolean;
  options: Choice[];
}

const shown = (text: unknown): string | undefined => (isText(text) ? maskSecrets(text) : undefined);

function questionsIn(input: ToolInput): Question[] {
  return listOf(input.questions as Question[]).map((question) => {
    const named = listOf(question.options).filter(({ label }) => isText(label));
    return { ...question, options: [...new Map(named.map((choice) => [choice.label, choice])).values()] };
  });
}

function fitsButtons({ multiSelect, options }: Question): boolean {
  const fits = ({ label, preview }: Choice): boolean => fitsChars(maskSecrets(label), limits.labelChars) && !preview;
  return !multiSelect && options.length <= 3 && options.every(fits);
}

/** Indented, so that nothing in it can end the block. */
function codeBlock(text: string): string {
  return maskSecrets(text).replace(/^/gm, '    ');
}

function fieldsOf({ question, multiSelect, options }: Question, index: number): FormField[] {
  const base = { key: `q${index + 1}`, label: shown(question), required: true };
  if (options.length === 0) return [{ type: 'textarea', ...base }];
  const choices = options.map(({ label, description }) => ({
    value: maskSecrets(label),
    description: shown(description),
  }));
  const previews = options.flatMap(({ label, preview }): FormField[] =>
    isText(preview) ? [{ type: 'markdown', label: shown(label), text: codeBlock(preview) }] : [],
  );
  return [{ type: multiSelect ? 'multiselect' : 'radio', ...base, options: choices, other: true }, ...previews];
}

/** Claude Code takes one string for each question: the labels as it wrote them, or the person's own words. */
function answerText({ options }: Question, value: FormValue | undefined): string {
  const originals = new Map<unknown, string>(options.toReversed().map(({ label }) => [maskSecrets(label), label]));
  return [value ?? []]
    .flat()
    .map((text) => originals.get(text) ?? text)
    .join(', ');
}

/** One simple question becomes an ask, which a push's buttons can answer. Anything more becomes a form. */
export function askQuestions(input: ToolInput): Request | undefined {
  const questions = questionsIn(input);
  const [first] = questions;
  if (!first || !questions.every(({ question }) => isText(question))) return undefined;
  const allowWith = (valueAt: (index: number) => FormValue | undefined): object => {
    const answers = questions.map((question, index) => [question.question, answerText(question, valueAt(index))]);
    return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
  };
  const common = { purpose: 'question', code: 'agent.question' } as const;
  const titles = questions.map(({ header, question }) => shown(header) ?? maskSecrets(question));
  const title = oneLine(titles.join(' · '), limits.titleChars);

  if (questions.length > 1 || !fitsButtons(first)) {
    const message = questions.length === 1 ? shown(first.question) : undefined;
    return {
      content: { kind: 'form', ...common, title, message, fields: questions.flatMap(fieldsOf) },
      decisionOf: ({ values }) => allowWith((index) => values?.[`q${index + 1}`]),
    };
  }
  const meanings = first.options.flatMap(({ label, description }) =>
    isText(description) ? [maskSecrets(`- **${label}**: ${description}`)] : [],
  );
  return {
    content: {
      kind: 'ask',
      ...common,
      title: shown(first.header) && title,
      message: shown(first.question),
      options: first.options.map(({ label }) => maskSecrets(label)),
      other: true,
      detail: meanings.length ? { format: 'markdown', text: meanings.join('\n') } : undefined,
    },
    decisionOf: ({ label, text }) => allowWith(() => [label, text].filter(isText)),
  };
}

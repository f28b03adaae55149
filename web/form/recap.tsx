import { Paperclip } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import {
  type AnsweredFile,
  type ChoiceField,
  type InputField,
  optionLabel,
  optionValue,
} from '../../src/contract/form.ts';
import { isDate, isLeftEmpty } from '../../src/contract/form-answers.ts';
import { formatBytes } from '../../src/contract/limits.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { labelOf } from './question.tsx';
import { writeNumber } from './read-number.ts';

function Choice({ field, value }: { field: ChoiceField; value: string }): VNode {
  const option = field.options.find((each) => optionValue(each) === value);
  return (
    <div>{option ? <Markdown text={optionLabel(option)} use="option" /> : <span class="form-typed">{value}</span>}</div>
  );
}

function AttachedFile({ file: { name, size, url } }: { file: AnsweredFile }): VNode {
  return (
    <div class="row">
      <Paperclip size={15} />
      {url ? (
        <a class="truncate" href={url} target="_blank" rel="noopener">
          {name}
        </a>
      ) : (
        <span class="truncate">{name}</span>
      )}
      <span class="form-size muted small">{formatBytes(size)}</span>
    </div>
  );
}

function describe(field: InputField, value: unknown): ComponentChildren {
  if (isLeftEmpty(field, value)) return <span class="muted">No answer</span>;
  if (field.type === 'file') return (value as AnsweredFile[]).map((file) => <AttachedFile key={file.id} file={file} />);
  if ('options' in field)
    return [value as string | string[]].flat().map((each) => <Choice key={each} field={field} value={each} />);
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (typeof value === 'number') return writeNumber(value);
  const text = String(value);
  if (field.type !== 'date' || !isDate(text)) return <span class="form-typed">{text}</span>;
  // A date alone parses as midnight UTC, which is the day before in the Americas.
  return new Date(text).toLocaleDateString(undefined, { dateStyle: 'long', timeZone: 'UTC' });
}

interface RecapProps {
  title: string;
  fields: InputField[];
  values: Record<string, unknown>;
}

export function Recap({ title, fields, values }: RecapProps): VNode | null {
  if (!fields.length) return null;
  return (
    <div class="stack form-recap">
      <h2 class="muted small">{title}</h2>
      <dl class="list card">
        {fields.map((field) => (
          <div key={field.key}>
            <dt class="muted small">
              <Markdown text={labelOf(field)} use="label" />
            </dt>
            <dd dir="auto">{describe(field, Object.hasOwn(values, field.key) ? values[field.key] : null)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

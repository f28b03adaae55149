import { type AnsweredFile, type InputField, offersOther } from '../../src/contract/form.ts';
import { valueProblem } from '../../src/contract/form-answers.ts';
import { readNumber, writeNumber } from './read-number.ts';

export interface DraftFile extends AnsweredFile {
  uploaded: boolean;
}

/** What the person has put into one field, as they put it: a half-typed number is still text. */
export interface Entry {
  text?: string;
  /** A slider's position. */
  amount?: number;
  checked?: boolean;
  chosen?: string[];
  /** Whether "Other…" is chosen. Its `text` is kept either way. */
  other?: boolean;
  files?: DraftFile[];
}

export function initialEntry(field: InputField): Entry {
  if (field.type === 'file' || field.default === undefined) return {};
  switch (field.type) {
    case 'number':
      return { text: writeNumber(field.default) };
    case 'slider':
      return { amount: field.default };
    case 'checkbox':
      return { checked: field.default };
    case 'select':
    case 'radio':
    case 'multiselect':
      return { chosen: [field.default].flat().filter(Boolean) };
    default:
      return { text: field.default };
  }
}

/** The value to submit. What cannot be read stays as typed, for the rules to refuse and the recap to show. */
export function valueOfEntry(field: InputField, { text = '', chosen = [], files = [], ...entry }: Entry): unknown {
  switch (field.type) {
    case 'number': {
      const read = readNumber(text);
      return typeof read === 'number' ? read : text;
    }
    case 'slider':
      return entry.amount;
    case 'checkbox':
      return entry.checked ?? false;
    case 'select':
    case 'radio':
      return entry.other ? text.trim() : chosen[0];
    case 'multiselect':
      return [...new Set(entry.other && text.trim() ? [...chosen, text.trim()] : chosen)];
    case 'file':
      return files.map(({ id }) => id);
    default:
      return text;
  }
}

/** The shared rules, after what only the page can know. */
export function entryProblem(field: InputField, entry: Entry): string | undefined {
  const typed = entry.text?.trim();
  if ('options' in field && offersOther(field) && entry.other && !typed) return 'needs your own words for “Other…”';
  const read = field.type === 'number' && typed ? readNumber(typed) : undefined;
  return typeof read === 'object' ? read.problem : valueProblem(field, valueOfEntry(field, entry));
}

interface LabelledOption {
  value: string;
  label?: string;
  /** A second, quieter line under the label. */
  description?: string;
}

export type FieldOption = string | LabelledOption;

interface Question {
  key: string;
  label?: string;
  help?: string;
  placeholder?: string;
  required?: boolean;
}

/** `min` and `max` count characters. */
export interface TextField extends Question {
  type: 'text' | 'textarea';
  default?: string;
  min?: number;
  max?: number;
}

export interface NumberField extends Question {
  type: 'number' | 'slider';
  default?: number;
  min?: number;
  max?: number;
  step?: number;
}

interface SingleChoiceField extends Question {
  type: 'select' | 'radio';
  options: FieldOption[];
  other?: boolean;
  default?: string;
}

/** `min` and `max` count choices. */
export interface MultiChoiceField extends Question {
  type: 'multiselect';
  options: FieldOption[];
  other?: boolean;
  default?: string[];
  min?: number;
  max?: number;
}

interface CheckboxField extends Question {
  type: 'checkbox';
  default?: boolean;
}

/** `min` and `max` count files. */
export interface FileField extends Question {
  type: 'file';
  accept?: string;
  min?: number;
  max?: number;
}

export interface DateField extends Question {
  type: 'date';
  default?: string;
  min?: string;
  max?: string;
}

/** A block may have a key, since agents often give every entry one. It never appears in the answer. */
interface Block {
  key?: string;
  label?: string;
  help?: string;
}

export interface MarkdownBlock extends Block {
  type: 'markdown';
  text: string;
}

export interface HtmlBlock extends Block {
  type: 'html';
  html: string;
  sandbox?: boolean;
  height?: number;
}

export type ChoiceField = SingleChoiceField | MultiChoiceField;
export type InputField = TextField | NumberField | ChoiceField | CheckboxField | FileField | DateField;
export type FormField = InputField | MarkdownBlock | HtmlBlock;

export interface AnsweredFile {
  id: string;
  name: string;
  size: number;
  /** Signed at each read. */
  url?: string;
}

export type FormValue = string | number | boolean | null | string[] | AnsweredFile[];
export type FormValues = Record<string, FormValue>;

export const maxFieldFiles = 100;

export function isInput(field: FormField): field is InputField {
  return field.type !== 'markdown' && field.type !== 'html';
}

export function optionValue(option: FieldOption): string {
  return typeof option === 'string' ? option : option.value;
}

export function optionLabel(option: FieldOption): string {
  return typeof option === 'string' ? option : option.label || option.value;
}

/** A question that must be answered stays answerable when its options miss the real answer. */
export function offersOther(field: ChoiceField): boolean {
  return field.other ?? field.required ?? false;
}

/** A slider always has ends and a step; a number has only those that it was given. */
export function rangeOf(field: NumberField): Pick<NumberField, 'min' | 'max' | 'step'> {
  if (field.type === 'number') return field;
  return { min: field.min ?? 0, max: field.max ?? 100, step: field.step ?? 1 };
}

export function isAnsweredFiles(value: FormValue | undefined): value is AnsweredFile[] {
  return Array.isArray(value) && typeof value[0] === 'object';
}

/** Every file of an answer, in field order. */
export function answeredFiles(values: FormValues = {}): AnsweredFile[] {
  return Object.values(values).filter(isAnsweredFiles).flat();
}

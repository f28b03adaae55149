export interface FormField {
  type: string;
  key?: string;
}

export interface AnsweredFile {
  id: string;
  name: string;
  size: number;
  /** Signed at each read. */
  url?: string;
}

export type FormValue = string | number | boolean | null | string[] | AnsweredFile[];
export type FormValues = Record<string, FormValue>;

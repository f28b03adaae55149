import { type Signal, signal } from '@preact/signals';
import { type FormField, type InputField, isInput } from '../../src/contract/form.ts';
import { dropOldDrafts, readStored, writeStored } from '../data/stored.ts';
import { type Entry, initialEntry } from './entry.ts';

/** One question and what is in it. Each has signals of its own, so that a keystroke redraws one field. */
export interface Slot<Field extends InputField = InputField> {
  field: Field;
  entry: Signal<Entry>;
  /** The problem on show under it, if any. */
  problem: Signal<string | undefined>;
  change(changes: Entry): void;
}

export interface Draft {
  slots: Map<string, Slot>;
  isTouched(): boolean;
  forget(): void;
}

interface StoredDraft {
  savedAt: number;
  entries: [key: string, entry: Entry][];
}

const keyPrefix = 'form-draft:';

/** Drafts outlive their page, so that an upload carries on while the person looks at something else. */
const drafts = new Map<string, Draft>();

function readDraft(key: string): StoredDraft | undefined {
  const stored = readStored(key) as Partial<StoredDraft> | null | undefined;
  return Array.isArray(stored?.entries) && stored.entries.every(Array.isArray) ? (stored as StoredDraft) : undefined;
}

function createDraft(formId: string, fields: FormField[]): Draft {
  const storageKey = keyPrefix + formId;
  const touched = new Map(readDraft(storageKey)?.entries);

  function slotOf(field: InputField): Slot {
    const entry = signal(touched.get(field.key) ?? initialEntry(field));
    function change(changes: Entry): void {
      entry.value = { ...entry.peek(), ...changes };
      touched.set(field.key, entry.peek());
      // A phone may end the page without warning, so there is no later moment to save at. Another tab's fields are kept.
      const entries = [...new Map(readDraft(storageKey)?.entries).set(field.key, entry.peek())];
      writeStored(storageKey, { savedAt: Date.now(), entries } satisfies StoredDraft);
    }
    return { field, entry, problem: signal(), change };
  }

  return {
    slots: new Map(fields.filter(isInput).map((field) => [field.key, slotOf(field)])),
    isTouched: () => touched.size > 0,
    forget() {
      touched.clear();
      writeStored(storageKey, undefined);
    },
  };
}

export function draftOf(formId: string, fields: FormField[]): Draft {
  if (!drafts.size) dropOldDrafts(keyPrefix, 'savedAt' satisfies keyof StoredDraft);
  const draft = drafts.get(formId) ?? createDraft(formId, fields);
  drafts.set(formId, draft);
  return draft;
}

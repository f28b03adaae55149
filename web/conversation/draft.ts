import { useState } from 'preact/hooks';
import { readStored, storedKeys, writeStored } from '../data/stored.ts';

interface Draft {
  text: string;
  atMs: number;
}

const prefix = 'reply:';
const keptMs = 30 * 86_400_000;

function read(key: string): Partial<Draft> {
  return readStored(key) ?? {};
}

export function draftOf(id: string): string {
  const { text } = read(prefix + id);
  return typeof text === 'string' ? text : '';
}

/** What is being typed in answer to an ask. It outlives navigation, a reload and the ask's own closing. */
export function useDraft(id: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => draftOf(id));
  function save(next: string): void {
    setText(next);
    writeStored(prefix + id, next ? ({ text: next, atMs: Date.now() } satisfies Draft) : undefined);
  }
  return [text, save];
}

export function dropOldDrafts(): void {
  for (const key of storedKeys()) {
    if (key.startsWith(prefix) && (read(key).atMs ?? 0) < Date.now() - keptMs) writeStored(key, undefined);
  }
}

import { useState } from 'preact/hooks';
import { dropOldDrafts, readStored, writeStored } from '../data/stored.ts';

interface Draft {
  text: string;
  atMs: number;
}

const prefix = 'reply:';

export function draftOf(id: string): string {
  const { text }: Partial<Draft> = readStored(prefix + id) ?? {};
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

export function dropOldReplies(): void {
  dropOldDrafts(prefix, 'atMs' satisfies keyof Draft);
}

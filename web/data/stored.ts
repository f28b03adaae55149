import { type Signal, signal } from '@preact/signals';

const prefix = `notify:${new URL('.', document.baseURI).pathname}:`;

/** What this browser saved under `key`; undefined if that is missing or unreadable, or storage is blocked. */
export function readStored(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(prefix + key) ?? '');
  } catch {
    return undefined;
  }
}

/** Saves a value, or with undefined removes it. With storage full or blocked, it lasts only as long as the page. */
export function writeStored(key: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {}
}

const draftsKeptMs = 30 * 86_400_000;

/** Removes the old drafts among the keys that start with `start`. Each holds its time under `timeName`. */
export function dropOldDrafts(start: string, timeName: string): void {
  try {
    for (const name of Object.keys(localStorage).filter((other) => other.startsWith(prefix + start))) {
      const draft = readStored(name.slice(prefix.length)) as Record<string, number> | null | undefined;
      if ((draft?.[timeName] ?? 0) < Date.now() - draftsKeptMs) localStorage.removeItem(name);
    }
  } catch {}
}

/** A setting of this browser, shared by its tabs. A stored value that is not one of `choices` gives `fallback`. */
export function storedChoice<Value>(key: string, choices: readonly Value[], fallback: Value): Signal<Value> {
  const read = (): Value => choices.find((choice) => choice === readStored(key)) ?? fallback;
  const setting = signal(read());
  setting.subscribe((value) => {
    if (value !== read()) writeStored(key, value);
  });
  addEventListener('storage', (event) => {
    if (event.key === prefix + key) setting.value = read();
  });
  return setting;
}

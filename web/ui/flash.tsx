import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useTimeout } from './use-timeout.ts';

interface FlashOptions {
  /** Its one button, such as Undo. */
  action?: { label: string; run: () => void };
  /** `Infinity` keeps it until its button is used, or it is put off. */
  ms?: number;
  /** Called when it goes without its button having been used. */
  onEnd?: () => void;
}

interface Flash extends FlashOptions {
  id: number;
  text: string;
}

const lifeMs = 4000;
const mostShown = 3;
const flashes = signal<Flash[]>([]);
let lastId = 0;

function remove(item: Flash, then: (() => void) | undefined): void {
  if (!flashes.peek().includes(item)) return;
  flashes.value = flashes.peek().filter((other) => other !== item);
  then?.();
}

/** Shows a brief message, and returns a function that ends it early. */
export function flash(text: string, options: FlashOptions = {}): () => void {
  const item = { ...options, text, id: ++lastId };
  const passing = flashes.peek().filter((other) => other.ms !== Infinity);
  const displaced = passing.find((other) => other.text === text && !other.action) ?? passing.at(-mostShown);
  if (displaced) remove(displaced, displaced.onEnd);
  flashes.value = [...flashes.peek(), item];
  return () => remove(item, item.onEnd);
}

export function flashError(error: unknown): void {
  flash(error instanceof Error ? error.message : String(error), { ms: 2 * lifeMs });
}

function FlashBar({ item }: { item: Flash }): VNode {
  const holds = useTimeout(item.ms ?? lifeMs, () => remove(item, item.onEnd));
  return (
    <div class="flash" {...holds}>
      <span>{item.text}</span>
      {item.action && (
        <button type="button" onClick={() => remove(item, item.action?.run)}>
          {item.action.label}
        </button>
      )}
      {item.ms === Infinity && (
        <button type="button" onClick={() => remove(item, item.onEnd)}>
          Later
        </button>
      )}
    </div>
  );
}

export function Flashes(): VNode {
  return (
    <div class="flashes" role="status">
      {flashes.value.map((item) => (
        <FlashBar key={item.id} item={item} />
      ))}
    </div>
  );
}

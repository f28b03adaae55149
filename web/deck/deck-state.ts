import { computed, effect, signal, untracked } from '@preact/signals';
import { hubUrl } from '../data/api.ts';
import { now } from '../data/clock.ts';
import { arrivals } from '../data/feed.ts';
import { eventById } from '../data/store.ts';
import { flash } from '../ui/flash.tsx';
import { route } from '../ui/route.ts';
import { admit, age, inOrder, isSettled, type Toast } from './deck-rules.ts';
import { quietMode, undoWindowMs } from './preferences.ts';

type TabMessage = { drop: string[] } | { restore: Toast[] };

const deck = signal<readonly Toast[]>([]);
const otherTabs = new BroadcastChannel(hubUrl('/deck'));

/** Its value changes only when a hold ends, so the clock does not redraw the deck each second. */
const heldIds = computed(() =>
  deck.value.flatMap(({ id, notBeforeMs }) => (notBeforeMs && notBeforeMs > now.value ? id : [])).join(),
);

export const toasts = computed(() => {
  const held = new Set(heldIds.value.split(','));
  return inOrder(deck.value.filter((toast) => !held.has(toast.id) && !isSettled(toast, eventById)));
});

/** On a phone: the toast that needs you has shrunk to the chip. */
export const collapsed = signal(false);

export function dropToasts(ids: readonly string[]): void {
  const dropped = new Set(ids);
  if (dropped.size) deck.value = deck.peek().filter(({ id }) => !dropped.has(id));
}

export function ageToasts(elapsedMs: number): void {
  deck.value = age(deck.peek(), elapsedMs);
}

function apply(message: TabMessage): void {
  if ('drop' in message) dropToasts(message.drop);
  else {
    const present = new Set(deck.peek().map(({ id }) => id));
    deck.value = [...message.restore.filter(({ id }) => !present.has(id)), ...deck.peek()];
  }
}

function applyEverywhere(message: TabMessage): void {
  apply(message);
  otherTabs.postMessage(message);
}

/** Only takes toasts off the screen: nothing is marked or deleted, and the hub is not called. */
export function moveAllToTray(): void {
  const drop = toasts.peek().map(({ id }) => id);
  const moved = new Set(drop);
  const restore = deck.peek().filter(({ id }) => moved.has(id));
  applyEverywhere({ drop });
  flash(`Moved ${drop.length} to tray`, {
    ms: undoWindowMs.peek(),
    action: { label: 'Undo', run: () => applyEverywhere({ restore }) },
  });
}

export function startDeck(): void {
  otherTabs.addEventListener('message', ({ data }) => apply(data));
  // A card would cover the start of the page that was just opened.
  route.subscribe(() => {
    collapsed.value = true;
  });
  effect(() => {
    const events = arrivals.value;
    untracked(() => {
      const standing = deck.value.filter((toast) => !isSettled(toast, eventById));
      deck.value = admit(standing, events, now.value, quietMode.value);
      if (events.some((event) => event.needsYou)) collapsed.value = false;
    });
  });
}

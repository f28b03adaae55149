import { computed, signal } from '@preact/signals';
import { eventById } from '../data/store.ts';
import { route } from '../ui/route.ts';
import { desktop, isTextField, keyboardOpen } from '../ui/viewport.ts';
import { type Dock, dockFor, mostCards } from './deck-rules.ts';
import { collapsed, toasts } from './deck-state.ts';

/** The most room that deck.css gives a desktop's deck. */
const room = { width: 392, cardHeight: 106, barHeight: 56 };

/** Session tabs, a ring or the offline line make the header taller. */
export const headerPx = signal(0);
const typing = signal(false);
const questionOnTop = signal(false);
export const dock = signal<Dock>('bottom');

/** A card would cover the field being typed in, or on a phone the question being answered. */
export const noRoom = computed(() => {
  if (keyboardOpen.value) return true;
  if (desktop.value) return dock.value === 'chip';
  return typing.value || questionOnTop.value || eventById(route.value.id)?.state === 'pending';
});

export const chipOnly = computed(
  () => noRoom.value || (!desktop.value && collapsed.value && Boolean(toasts.value[0]?.pinned)),
);

function headerBottom(): number {
  return document.querySelector('.page-header')?.getBoundingClientRect().bottom ?? 0;
}

export function place(): void {
  const field = isTextField(document.activeElement) ? document.activeElement : undefined;
  typing.value = Boolean(field);
  const top = headerBottom();
  headerPx.value = top;
  questionOnTop.value = [...document.querySelectorAll('main article[data-open]')].some((card) => {
    const box = card.getBoundingClientRect();
    return box.bottom > top && box.top < top + room.cardHeight + room.barHeight;
  });
  const height = Math.min(toasts.peek().length, mostCards.desktop) * room.cardHeight + room.barHeight;
  const edges = { left: innerWidth - room.width, right: innerWidth };
  dock.value = dockFor(
    {
      bottom: { ...edges, top: innerHeight - height, bottom: innerHeight },
      top: { ...edges, top, bottom: top + height },
    },
    field?.getBoundingClientRect(),
    document.querySelector('.action-bar')?.getBoundingClientRect(),
  );
}

export function idsInView(): string[] {
  return [...document.querySelectorAll<HTMLElement>('main article[data-event]')].flatMap((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > headerBottom() && top < innerHeight - room.barHeight ? (element.dataset.event ?? []) : [];
  });
}

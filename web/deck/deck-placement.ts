import { computed, signal } from '@preact/signals';
import { eventById } from '../data/store.ts';
import { route } from '../ui/route.ts';
import { desktop, isTextField, keyboardOpen } from '../ui/viewport.ts';
import { type Dock, dockFor, mostCards, reasonsFor } from './deck-rules.ts';
import { collapsed, dropToasts, toasts } from './deck-state.ts';
import { trayOpen } from './tray-state.ts';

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

function place(): void {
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

function idsInView(): string[] {
  const below = headerBottom();
  return [...document.querySelectorAll<HTMLElement>('main article[data-event]')].flatMap((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > below && top < innerHeight - room.barHeight ? (element.dataset.event ?? []) : [];
  });
}

/** What the page or the open tray already shows needs no toast. */
function dropShown(): void {
  const inView = new Set(idsInView());
  const { page, id: sessionId } = route.peek();
  const isShown = (id: string): boolean =>
    trayOpen.peek() || inView.has(id) || (page === 'session' && eventById(id)?.session?.id === sessionId);
  dropToasts(toasts.peek().flatMap((toast) => (reasonsFor(toast).every(isShown) ? toast.id : [])));
}

export function fitToPage(): void {
  dropShown();
  place();
}

/** Fits the deck again, once a frame, whenever the page under it changes. Returns a function that stops this. */
export function followPage(): () => void {
  const stop = new AbortController();
  let frame = 0;
  function fitSoon(): void {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(fitToPage);
  }
  for (const type of ['focusin', 'focusout', 'scroll', 'resize', 'input']) {
    addEventListener(type, fitSoon, { passive: true, signal: stop.signal });
  }
  const drawing = new MutationObserver(fitSoon);
  drawing.observe(document.body, { childList: true, subtree: true });
  return () => {
    stop.abort();
    drawing.disconnect();
    cancelAnimationFrame(frame);
  };
}

import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { eventById } from '../data/store.ts';
import { route } from '../ui/route.ts';
import { useTimeout } from '../ui/use-timeout.ts';
import { desktop } from '../ui/viewport.ts';
import { visible } from '../ui/visibility.ts';
import { chipOnly, dock, headerPx, idsInView, noRoom, place } from './deck-placement.ts';
import { mostCards } from './deck-rules.ts';
import { ageToasts, collapsed, dropToasts, moveAllToTray, toasts } from './deck-state.ts';
import { collapseAfterMs } from './preferences.ts';
import { ToastCard, toastHeadline } from './toast-card.tsx';
import { keepFocus, openTray, trayOpen } from './tray-state.ts';

const tickMs = 250;

function Cards(): VNode {
  const all = toasts.value;
  const shown = all.slice(0, mostCards[desktop.value ? 'desktop' : 'phone']);
  const delay = collapseAfterMs.value;
  const collapses = !desktop.value && shown[0]?.pinned && delay !== 'never';
  const holds = useTimeout(collapses ? delay : Infinity, () => {
    collapsed.value = true;
  });

  return (
    <div {...holds}>
      <ul class="list">
        {shown.map((toast) => (
          <ToastCard key={toast.id} toast={toast} />
        ))}
      </ul>
      {all.length > 1 && (
        <div class="deck-bar">
          {all.length > shown.length && (
            <button type="button" onClick={openTray}>
              <span>+{all.length - shown.length} more</span>
            </button>
          )}
          <button type="button" onClick={moveAllToTray}>
            <span>Move all to tray ({all.length})</span>
          </button>
        </div>
      )}
    </div>
  );
}

export function Deck(): VNode {
  const deck = useRef<HTMLElement>(null);
  const all = toasts.value;
  const ids = all.map(({ id }) => id);
  const running = visible.value && all.some(({ pinned }) => !pinned);

  // What the page or the open tray already shows needs no toast.
  useLayoutEffect(() => {
    if (all.length === 0) return;
    const showing = new Set(trayOpen.value ? ids : idsInView());
    const { page, id: shownId } = route.value;
    dropToasts(ids.filter((id) => showing.has(id) || (page === 'session' && eventById(id)?.session?.id === shownId)));
    place();
  }, [ids.join(), route.value, trayOpen.value]);

  useEffect(() => {
    if (all.length === 0) return;
    const types = ['focusin', 'focusout', 'scroll', 'resize', 'input'];
    for (const type of types) addEventListener(type, place, { passive: true });
    return () => {
      for (const type of types) removeEventListener(type, place);
    };
  }, [all.length > 0]);

  useEffect(() => {
    if (!running) return;
    // After a tap, a touch screen leaves `:hover` on for good.
    const held = matchMedia('(hover: hover)').matches ? ':hover, :focus-within' : ':active, :focus-within';
    const timer = setInterval(() => deck.current?.matches(held) || ageToasts(tickMs), tickMs);
    return () => clearInterval(timer);
  }, [running]);

  return (
    <section
      class="deck"
      ref={deck}
      style={{ '--below': `${headerPx.value}px` }}
      aria-label="New notifications"
      aria-live="polite"
      data-dock={desktop.value ? dock.value : 'phone'}
    >
      {all.length > 0 && !chipOnly.value && !trayOpen.value && <Cards />}
    </section>
  );
}

/** The deck as one line in the header, where it can cover nothing. */
export function DeckChip(): VNode | null {
  const [first, ...rest] = toasts.value;
  if (!first || !chipOnly.value || trayOpen.value) return null;

  function onClick(event: MouseEvent): void {
    if (noRoom.peek()) openTray(event);
    else collapsed.value = false;
  }

  return (
    <button type="button" class="deck-chip" onMouseDown={keepFocus} onClick={onClick}>
      <span class="tag" data-tone={first.pinned ? 'accent' : 'neutral'}>
        <span class="truncate">{toastHeadline(first)}</span>
        {rest.length > 0 && <span>+{rest.length}</span>}
      </span>
    </button>
  );
}

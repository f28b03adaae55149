import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { useTimeout } from '../ui/use-timeout.ts';
import { desktop } from '../ui/viewport.ts';
import { visible } from '../ui/visibility.ts';
import { chipOnly, dock, fitToPage, followPage, headerPx, noRoom } from './deck-placement.ts';
import { mostCards } from './deck-rules.ts';
import { ageToasts, collapsed, moveAllToTray, toasts } from './deck-state.ts';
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
  const any = all.length > 0;
  const running = visible.value && all.some(({ pinned }) => !pinned);

  useLayoutEffect(() => {
    if (!any) return;
    fitToPage();
    return followPage();
  }, [any]);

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
      {any && !chipOnly.value && !trayOpen.value && <Cards />}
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

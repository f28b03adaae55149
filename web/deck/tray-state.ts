import { computed, effect, signal } from '@preact/signals';
import { overlayEntry, pushOverlayEntry } from '../ui/route.ts';
import { desktop } from '../ui/viewport.ts';
import { trayPinned } from './preferences.ts';

export const trayDocked = computed(() => trayPinned.value && desktop.value);
export const trayOpen = signal(trayDocked.peek());
/** On a phone: the sheet is at its full height, and not only peeking. */
export const trayExpanded = signal(false);

/** The control that opened the tray from the keyboard. A pointer leaves the focus where it was. */
export const keyboardOpener = signal<HTMLElement>();

/** For `mousedown`: the field being typed in keeps the focus, and a phone its keyboard. */
export function keepFocus(event: MouseEvent): void {
  event.preventDefault();
}

export function openTray(event: MouseEvent): void {
  if (trayOpen.peek()) return;
  keyboardOpener.value = event.detail === 0 ? (event.currentTarget as HTMLElement) : undefined;
  trayOpen.value = true;
}

export function openWholeTray(event: MouseEvent): void {
  trayExpanded.value = true;
  openTray(event);
}

export function closeTray(): void {
  if (document.activeElement?.closest('.tray')) {
    const opener = keyboardOpener.peek();
    (opener?.isConnected ? opener : document.querySelector('main'))?.focus({ preventScroll: true });
  }
  trayOpen.value = false;
  trayExpanded.value = false;
}

/** While the tray covers the page it has a history entry, so that Back closes it and leaves the page alone. */
export function watchTray(): void {
  const covering = computed(() => trayOpen.value && !trayDocked.value);
  let goingBack = false;
  effect(() => {
    if (covering.value) {
      if (!overlayEntry.peek()) pushOverlayEntry();
    } else if (overlayEntry.peek() && !goingBack) {
      goingBack = true;
      history.back();
    }
  });
  overlayEntry.subscribe((present) => {
    if (present) return;
    const own = goingBack;
    goingBack = false;
    if (!covering.peek()) return;
    // It was opened again before the browser had gone back.
    if (own) pushOverlayEntry();
    else closeTray();
  });
}

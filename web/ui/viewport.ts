import { type ReadonlySignal, signal } from '@preact/signals';

function matching(query: string): ReadonlySignal<boolean> {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener('change', () => {
    matches.value = list.matches;
  });
  return matches;
}

export const desktop = matching('(min-width: 900px) and (min-height: 500px)');
export const landscape = matching('(orientation: landscape)');
export const dark = matching('(prefers-color-scheme: dark)');
export const keyboardOpen = signal(false);

/** Toolbars that slide away change the visual viewport too, but by less than this. */
const smallestKeyboardPx = 120;

function measure(view: VisualViewport): void {
  const root = document.documentElement;
  const coveredPx = root.clientHeight - view.height * view.scale;
  const open = coveredPx > smallestKeyboardPx;
  keyboardOpen.value = open;
  root.toggleAttribute('data-keyboard', open);
  root.style.setProperty('--keyboard', `${open ? Math.max(0, coveredPx - view.offsetTop) : 0}px`);
  root.style.setProperty('--viewport-top', `${open ? view.offsetTop : 0}px`);
}

export function watchViewport(): void {
  const view = visualViewport;
  for (const type of ['resize', 'scroll']) view?.addEventListener(type, () => measure(view));
}

export function isTextField(target: EventTarget | null): target is HTMLElement {
  if (target instanceof HTMLInputElement) return !/^(checkbox|radio|button|submit|range|file|color)$/.test(target.type);
  return target instanceof HTMLTextAreaElement;
}

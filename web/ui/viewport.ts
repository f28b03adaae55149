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
export const visible = signal(!document.hidden);
export const focused = signal(document.hasFocus());
export const keyboardOpen = signal(false);

/** True until the page has gone this long without a touch, a key or the mouse. Opening it is a use. */
export function usedWithin(ms: number): ReadonlySignal<boolean> {
  const recent = signal(true);
  let idle: ReturnType<typeof setTimeout> | undefined;
  function used(): void {
    recent.value = true;
    clearTimeout(idle);
    idle = setTimeout(() => {
      recent.value = false;
    }, ms);
  }
  for (const type of ['pointerdown', 'pointermove', 'keydown', 'wheel', 'focus']) {
    addEventListener(type, used, { passive: true });
  }
  used();
  return recent;
}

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
  document.addEventListener('visibilitychange', () => {
    visible.value = !document.hidden;
  });
  for (const type of ['focus', 'blur']) {
    addEventListener(type, () => {
      focused.value = document.hasFocus();
    });
  }
  const view = visualViewport;
  for (const type of ['resize', 'scroll']) view?.addEventListener(type, () => measure(view));
}

export function isTextField(target: EventTarget | null): target is HTMLElement {
  if (target instanceof HTMLInputElement) return !/^(checkbox|radio|button|submit|range|file|color)$/.test(target.type);
  return target instanceof HTMLTextAreaElement;
}

import { type ReadonlySignal, signal } from '@preact/signals';

export const visible = signal(!document.hidden);
export const focused = signal(document.hasFocus());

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

export function watchVisibility(): void {
  document.addEventListener('visibilitychange', () => {
    visible.value = !document.hidden;
  });
  for (const type of ['focus', 'blur']) {
    addEventListener(type, () => {
      focused.value = document.hasFocus();
    });
  }
}

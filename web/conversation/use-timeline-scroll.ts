import { useLayoutEffect, useRef } from 'preact/hooks';
import { holdChoices } from './hold-choices.ts';

/** Opens on the oldest pending decision, else on the newest event, and follows new ones while at the end. */
export function useTimelineScroll(ready: boolean, newestId: string | undefined): void {
  const heightBefore = useRef(0);
  /** The card that was scrolled to, until the person takes over. */
  const target = useRef<Element | null>(null);

  useLayoutEffect(() => {
    if (!ready) return;
    const first = heightBefore.current === 0;
    const atEnd = scrollY + innerHeight >= heightBefore.current - 80;
    const pending = document.querySelector('.timeline [data-open]');
    if (first || (atEnd && !pending)) {
      target.current = pending ?? document.querySelector('.timeline > :last-child');
      target.current?.scrollIntoView();
    }
    heightBefore.current = document.documentElement.scrollHeight;
  }, [ready, newestId]);

  // Forms and pictures come later than their cards, and until then the page may be too short to scroll so far.
  useLayoutEffect(() => {
    if (!ready) return;
    const growth = new ResizeObserver(() => {
      const before = scrollY;
      target.current?.scrollIntoView();
      if (scrollY !== before) holdChoices();
      heightBefore.current = document.documentElement.scrollHeight;
    });
    growth.observe(document.body);
    const stop = new AbortController();
    function letGo(): void {
      target.current = null;
    }
    for (const type of ['pointerdown', 'wheel', 'keydown']) {
      addEventListener(type, letGo, { passive: true, signal: stop.signal });
    }
    return () => {
      growth.disconnect();
      stop.abort();
    };
  }, [ready]);
}

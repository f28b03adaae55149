import { useEffect, useRef, useState } from 'preact/hooks';
import { visible } from './visibility.ts';

interface Holds {
  onPointerEnter: () => void;
  onPointerLeave: () => void;
  onFocusIn: () => void;
  onFocusOut: () => void;
}

/**
 * Calls `onEnd` after `ms` of being in view and left alone. Spread the result on the element whose hover, touch or
 * focus stops the clock. With `Infinity` it never ends.
 */
export function useTimeout(ms: number, onEnd: () => void): Holds {
  const [pointed, setPointed] = useState(false);
  const [focused, setFocused] = useState(false);
  const spentMs = useRef(0);
  const end = useRef(onEnd);
  end.current = onEnd;
  const running = visible.value && !pointed && !focused && Number.isFinite(ms);

  useEffect(() => {
    spentMs.current = 0;
  }, [ms]);

  useEffect(() => {
    if (!running) return;
    const startedAt = performance.now();
    const timer = setTimeout(() => end.current(), ms - spentMs.current);
    return () => {
      clearTimeout(timer);
      spentMs.current += performance.now() - startedAt;
    };
  }, [running, ms]);

  return {
    onPointerEnter: () => setPointed(true),
    onPointerLeave: () => setPointed(false),
    onFocusIn: () => setFocused(true),
    onFocusOut: () => setFocused(false),
  };
}

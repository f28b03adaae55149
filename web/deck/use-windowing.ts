import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import type { RefObject } from 'preact';
import { useCallback, useLayoutEffect, useMemo, useReducer } from 'preact/hooks';

/** Tells which of many rows are near the view. Their heights are known, so none is measured. */
export function useWindowing<Row extends { key: string }>(
  scroller: RefObject<HTMLElement | null>,
  rows: readonly Row[],
  heightOf: (row: Row) => number,
): Virtualizer<HTMLElement, HTMLElement> {
  const [, redraw] = useReducer((count: number, _: unknown) => count + 1, 0);
  const options = {
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index: number) => heightOf(rows[index] as Row),
    // A new function makes it lay every row out again.
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    overscan: 3,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: redraw,
  };
  const windowing = useMemo(() => new Virtualizer<HTMLElement, HTMLElement>(options), []);
  windowing.setOptions(options);
  useLayoutEffect(() => windowing._didMount(), []);
  useLayoutEffect(() => windowing._willUpdate());
  return windowing;
}

import { useRef } from 'preact/hooks';

interface Drag {
  axis: 'x' | 'y';
  onMove: (px: number, element: HTMLElement) => void;
  /** Also called, with zeros, when the browser takes the gesture over. */
  onEnd: (px: number, pxPerMs: number, element: HTMLElement) => void;
}

type DragHandlers = Record<`onPointer${'Down' | 'Move' | 'Up' | 'Cancel'}`, (event: PointerEvent) => void> & {
  onClickCapture: (event: MouseEvent) => void;
};

/** Less movement than this is a tap. */
const slopPx = 8;

export function useDrag({ axis, onMove, onEnd }: Drag): DragHandlers {
  const start = useRef<PointerEvent | undefined>(undefined);
  const dragging = useRef(false);

  function moved(event: PointerEvent, from: PointerEvent): [along: number, across: number] {
    const [x, y] = [event.clientX - from.clientX, event.clientY - from.clientY];
    return axis === 'x' ? [x, y] : [y, x];
  }

  function end(event: PointerEvent): void {
    const from = start.current;
    start.current = undefined;
    if (!from || !dragging.current) return;
    const px = event.type === 'pointerup' ? moved(event, from)[0] : 0;
    onEnd(px, px / Math.max(1, event.timeStamp - from.timeStamp), event.currentTarget as HTMLElement);
    // The click that ends a drag comes first, and must not open what was dragged.
    setTimeout(() => {
      dragging.current = false;
    });
  }

  return {
    onPointerDown(event) {
      start.current = event.isPrimary && event.button === 0 ? event : undefined;
    },
    onPointerMove(event) {
      if (!start.current || event.buttons === 0) return;
      const element = event.currentTarget as HTMLElement;
      const [along, across] = moved(event, start.current);
      if (!dragging.current && Math.abs(along) > Math.max(slopPx, Math.abs(across))) {
        dragging.current = true;
        element.setPointerCapture(event.pointerId);
      }
      if (dragging.current) onMove(along, element);
    },
    onPointerUp: end,
    onPointerCancel: end,
    onClickCapture(event) {
      if (!dragging.current) return;
      event.preventDefault();
      event.stopPropagation();
    },
  };
}

const swipePx = 45;
const swipePxPerMs = 0.11;

/** The element follows a sideways drag, and is dismissed by a long or a quick one. It needs `touch-action: pan-y`. */
export function useSwipe(onSwipe: () => void): DragHandlers {
  return useDrag({
    axis: 'x',
    onMove(px, { style }) {
      style.translate = `${px}px`;
    },
    onEnd(px, pxPerMs, { style }) {
      style.translate = '';
      if (Math.abs(px) >= swipePx || Math.abs(pxPerMs) > swipePxPerMs) onSwipe();
    },
  });
}

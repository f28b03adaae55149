import { X } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from './button.tsx';
import { isEnlargeable } from './enlargeable.ts';
import { route } from './route.ts';

interface Tap {
  src: string;
  alt: string;
  /** Where in the picture, in its own pixels. */
  x: number;
  y: number;
}

function opens({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return (key === 'Enter' || key === ' ') && !ctrlKey && !metaKey;
}

/** The picture may be inside a block's shadow root. A key points nowhere, so it gets the top left corner. */
function tapOnPicture(event: MouseEvent | KeyboardEvent): Tap | undefined {
  const [image] = event.composedPath();
  if (!isEnlargeable(image)) return undefined;
  const picture = { src: image.currentSrc, alt: image.alt };
  if (event instanceof KeyboardEvent) return opens(event) ? { ...picture, x: 0, y: 0 } : undefined;
  const scale = image.naturalWidth / image.width;
  return { ...picture, x: event.offsetX * scale, y: event.offsetY * scale };
}

/** A desktop screenshot is unreadable at a phone's width, so a tap shows that part of it at full size. */
export function PictureViewer(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [tap, setTap] = useState<Tap>();

  useEffect(() => {
    function open(event: MouseEvent | KeyboardEvent): void {
      const tapped = tapOnPicture(event);
      if (!tapped) return;
      event.preventDefault();
      setTap(tapped);
      // Still empty, the dialog takes the focus itself, so the arrow keys scroll it.
      dialog.current?.showModal();
    }
    const stop = new AbortController();
    for (const type of ['click', 'keydown'] as const) addEventListener(type, open, { signal: stop.signal });
    return () => stop.abort();
  }, []);

  // It would cover the page that a push or the back gesture has opened.
  useEffect(() => route.subscribe(() => dialog.current?.close()), []);

  return (
    <dialog class="picture-viewer" ref={dialog} aria-label="Picture at full size" onClose={() => setTap(undefined)}>
      {tap && (
        <>
          <IconButton label="Close" icon={X} variant={undefined} onClick={() => dialog.current?.close()} />
          <img
            src={tap.src}
            alt={tap.alt}
            referrerpolicy="no-referrer"
            onLoad={() => dialog.current?.scrollTo(tap.x - innerWidth / 2, tap.y - innerHeight / 2)}
          />
        </>
      )}
    </dialog>
  );
}

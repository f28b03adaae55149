import { X } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from './button.tsx';

interface Tap {
  src: string;
  alt: string;
  /** Where in the picture, in its own pixels. */
  x: number;
  y: number;
}

/** A tap on a picture that was shrunk to fit, which may be inside a block's shadow root. */
function tapOnPicture(click: MouseEvent): Tap | undefined {
  const [image] = click.composedPath();
  if (!(image instanceof HTMLImageElement) || image.naturalWidth <= image.width) return undefined;
  if (image.closest('a[href], label, dialog, nav, .form-file')) return undefined;
  const scale = image.naturalWidth / image.width;
  return { src: image.currentSrc, alt: image.alt, x: click.offsetX * scale, y: click.offsetY * scale };
}

/** A desktop screenshot is unreadable at a phone's width, so a tap shows that part of it at full size. */
export function PictureViewer(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [tap, setTap] = useState<Tap>();

  useEffect(() => {
    function open(click: MouseEvent): void {
      const tapped = tapOnPicture(click);
      if (!tapped) return;
      setTap(tapped);
      dialog.current?.showModal();
    }
    addEventListener('click', open);
    return () => removeEventListener('click', open);
  }, []);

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

import { X } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from '../ui/button.tsx';

/** A picture that was shrunk to fit, if that is what was tapped. It may be inside a block's shadow root. */
function shrunkPicture(event: Event, within: Element | null | undefined): HTMLImageElement | undefined {
  const path = event.composedPath();
  const [target] = path;
  if (!within || !path.includes(within) || !(target instanceof HTMLImageElement)) return undefined;
  return target.naturalWidth > target.width && !target.closest('a[href], label, dialog, li.form-file')
    ? target
    : undefined;
}

/** A desktop screenshot is unreadable at a phone's width, so a tap on one beside this element shows it at full size. */
export function PictureViewer(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [picture, setPicture] = useState<{ src: string; alt: string }>();

  useEffect(() => {
    function open(event: Event): void {
      const tapped = shrunkPicture(event, dialog.current?.parentElement);
      if (!tapped) return;
      setPicture({ src: tapped.currentSrc, alt: tapped.alt });
      dialog.current?.showModal();
    }
    addEventListener('click', open);
    return () => removeEventListener('click', open);
  }, []);

  return (
    <dialog class="form-viewer" ref={dialog} aria-label="Picture at full size">
      <IconButton label="Close" icon={X} variant={undefined} onClick={() => dialog.current?.close()} />
      {picture && <img src={picture.src} alt={picture.alt} />}
    </dialog>
  );
}

import { X } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from './button.tsx';

/** A modal that is open for as long as it is rendered: a bottom sheet on a phone, a dialog on a desktop. */
export function Sheet(props: { title: string; onClose: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removal, gives the focus back to what opened it.
    return () => element?.close();
  }, []);

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and Esc is built in
    <dialog
      ref={dialog}
      class="sheet"
      aria-label={props.title}
      onClose={props.onClose}
      onClick={(event) => event.target === dialog.current && props.onClose()}
    >
      <div class="sheet-body stack">
        <div class="sheet-head row">
          <h2 class="grow">{props.title}</h2>
          <IconButton label="Close" icon={X} onClick={props.onClose} />
        </div>
        {props.children}
      </div>
    </dialog>
  );
}

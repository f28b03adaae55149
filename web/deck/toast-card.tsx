import { Layers, X } from 'lucide-preact';
import type { VNode } from 'preact';
import { askerOf } from '../../src/contract/event.ts';
import { engageWith } from '../conversation/engage.ts';
import { EventIcon } from '../conversation/event-look.tsx';
import { linesOf } from '../data/event-rules.ts';
import { eventById } from '../data/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { eventHref } from '../ui/route.ts';
import type { Toast } from './deck-rules.ts';
import { dropToasts } from './deck-state.ts';
import { needsYouWords } from './tray-rules.ts';
import { openTray } from './tray-state.ts';
import { useSwipe } from './use-drag.ts';

export function toastHeadline({ id, backlog }: Toast): string {
  const event = eventById(id);
  return event ? linesOf(event).headline : `${backlog?.count} new while you were away`;
}

function ToastBody({ toast }: { toast: Toast }): VNode {
  const event = eventById(toast.id);
  if (!event) {
    const needing = toast.backlog?.needing.filter((id) => eventById(id)?.needsYou).length;
    return (
      <button type="button" class="toast-body" onClick={openTray}>
        <span class="event-icon" data-tone={needing ? 'accent' : 'neutral'}>
          <Layers size={16} />
        </span>
        <span class="grow">
          <strong>{toastHeadline(toast)}</strong>
          <span class="muted small">{needing ? needsYouWords(needing) : 'None of them needs you'}</span>
        </span>
      </button>
    );
  }
  const { headline, rest } = linesOf(event);
  return (
    <a class="toast-body" href={eventHref(event)} draggable={false} onClick={() => engageWith(event)}>
      <EventIcon event={event} />
      <span class="grow">
        <strong>{headline}</strong>
        {rest && <span class="small truncate">{rest}</span>}
        <span class="muted small truncate">{askerOf(event)}</span>
      </span>
    </a>
  );
}

export function ToastCard({ toast }: { toast: Toast }): VNode {
  const dismiss = (): void => dropToasts([toast.id]);
  const swipe = useSwipe(dismiss);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Delete' && event.key !== 'Backspace') return;
    const card = event.currentTarget as HTMLElement;
    (card.nextElementSibling ?? card.previousElementSibling)?.querySelector<HTMLElement>('.toast-body')?.focus();
    dismiss();
  }

  return (
    <li class="toast" data-pinned={toast.pinned || undefined} onKeyDown={onKeyDown} {...swipe}>
      <ToastBody toast={toast} />
      {toast.pinned ? (
        <Button small variant="quiet" title="Move to the tray" onClick={dismiss}>
          Tray
        </Button>
      ) : (
        <IconButton small label="Dismiss" icon={X} onClick={dismiss} />
      )}
    </li>
  );
}

import { batch, computed, signal } from '@preact/signals';
import type { BulkResult, ClearRequest, InboxScope } from '../../src/contract/inbox.ts';
import { api } from '../data/api.ts';
import { isClearable } from '../data/event-rules.ts';
import { activity, asOfNow, inScope, loadHistory, olderUnread } from '../data/inbox.ts';
import { allEvents, patchEvents } from '../data/store.ts';
import { flash, flashError } from '../ui/flash.tsx';
import { visible } from '../ui/visibility.ts';
import { undoWindowMs } from './preferences.ts';

/** Clears that can still be undone: their rows are hidden, and the hub does not know yet. */
const undoable = signal<readonly InboxScope[]>([]);
const endings = new Set<() => void>();

export const trayActivity = computed(() => {
  const scopes = undoable.value;
  if (scopes.length === 0) return activity.value;
  return activity.value.filter((event) => !isClearable(event) || !scopes.some((scope) => inScope(event, scope)));
});

async function clearOnHub(request: ClearRequest): Promise<void> {
  const { kept } = await api<BulkResult>('POST', '/api/inbox/clear', request, { keepalive: true });
  const refused = new Set(kept);
  const cleared = allEvents
    .peek()
    .filter((event) => inScope(event, request) && isClearable(event) && !refused.has(event.id))
    .filter((event) => request.what === 'informational' || event.seenAt);
  batch(() => {
    patchEvents(cleared, { clearedAt: new Date().toISOString() });
    if (request.what === 'informational' && !request.ids) olderUnread.value = 0;
  });
  if (kept.length) flash(`${kept.length} kept: still ${kept.length === 1 ? 'needs' : 'need'} attention`);
  // What remains may be further back than the pages held.
  if (!request.ids) await loadHistory();
}

/** Hides the rows now, and tells the hub once the time to undo has passed. */
export function clearWithUndo(wanted: InboxScope, words: string): void {
  const scope = asOfNow(wanted);
  const unhide = (): void => {
    endings.delete(end);
    undoable.value = undoable.peek().filter((other) => other !== scope);
  };
  undoable.value = [...undoable.peek(), scope];
  const end = flash(words, {
    ms: undoWindowMs.peek(),
    action: { label: 'Undo', run: unhide },
    onEnd: () =>
      clearOnHub({ what: 'informational', ...scope })
        .catch(flashError)
        .finally(unhide),
  });
  endings.add(end);
}

export function clearHistory(): Promise<void> {
  return clearOnHub({ what: 'history', ...asOfNow({}) });
}

// A hidden page may never run again.
visible.subscribe((shown) => {
  if (!shown) for (const end of endings) end();
});

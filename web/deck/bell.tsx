import { Bell as BellIcon } from 'lucide-preact';
import type { VNode } from 'preact';
import { counts } from '../data/inbox.ts';
import { badgeText, countWords } from './tray-rules.ts';
import { closeTray, keepFocus, openTray, trayOpen } from './tray-state.ts';

function Badge(): VNode | null {
  const { needsYou, unread } = counts.value;
  if (needsYou + unread === 0) return null;
  return <span class="badge" data-needs-you={needsYou > 0 || undefined} data-count={badgeText(needsYou + unread)} />;
}

export function Bell(): VNode {
  return (
    <button
      type="button"
      class="button quiet icon bell"
      aria-label={`Notifications: ${countWords(counts.value)}`}
      aria-expanded={trayOpen.value}
      onMouseDown={keepFocus}
      onClick={(event) => (trayOpen.value ? closeTray() : openTray(event))}
    >
      <BellIcon size={19} />
      <Badge />
    </button>
  );
}

/** A second way in on a desktop, at the edge where the tray appears. */
export function EdgeHandle(): VNode | null {
  const { needsYou, unread } = counts.value;
  if (trayOpen.value || needsYou + unread === 0) return null;
  return (
    <aside aria-label="Edge handle">
      <button type="button" class="edge-handle" aria-label="Open the tray" onMouseDown={keepFocus} onClick={openTray}>
        <Badge />
      </button>
    </aside>
  );
}

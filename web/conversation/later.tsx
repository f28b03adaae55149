import { AlarmClock, Ellipsis } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import { coarseNow } from '../data/clock.ts';
import { isSnoozed } from '../data/event-rules.ts';
import { IconButton } from '../ui/button.tsx';
import { lazy } from '../ui/lazy.tsx';
import { Clock } from '../ui/time.tsx';

const LaterSheet = lazy<{ event: HubEvent; onClose: () => void }>(
  async () => (await import('./later-sheet.tsx')).LaterSheet,
  () => null,
);

export function Snoozed({ event }: { event: HubEvent }): VNode | null {
  const until = event.snoozedUntil;
  if (event.state !== 'pending' || !until || !isSnoozed(event, coarseNow.value)) return null;
  return (
    <span class="tag">
      <AlarmClock size={13} />
      <span>
        Snoozed until <Clock at={until} />
      </span>
    </span>
  );
}

export function LaterButton({ event }: { event: HubEvent }): VNode | null {
  const [open, setOpen] = useState(false);
  if (event.state !== 'pending') return null;
  return (
    <>
      <IconButton small label="Snooze, extend or decline" icon={Ellipsis} onClick={() => setOpen(true)} />
      {open && <LaterSheet event={event} onClose={() => setOpen(false)} />}
    </>
  );
}

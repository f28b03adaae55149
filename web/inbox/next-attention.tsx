import { computed } from '@preact/signals';
import { SkipForward } from 'lucide-preact';
import type { VNode } from 'preact';
import { engage, engageWith } from '../conversation/engage.ts';
import { now } from '../data/clock.ts';
import { allEvents, allSessions } from '../data/store.ts';
import { IconButton } from '../ui/button.tsx';
import { flash } from '../ui/flash.tsx';
import { eventHref, navigate, route, sessionHref } from '../ui/route.ts';
import { attentionQueue } from './attention-queue.ts';

const visited = new Set<string>();

const anyAttention = computed(
  () => attentionQueue(allEvents.value, allSessions.value, new Set(), now.peek()).length > 0,
);

export function goToNext(): void {
  if (route.peek().page === 'event') visited.add(route.peek().id);
  const [stop] = attentionQueue(allEvents.peek(), allSessions.peek(), visited, now.peek());
  if (!stop) {
    visited.clear();
    navigate('./');
    flash('Nothing else needs attention');
  } else if ('event' in stop) {
    visited.add(stop.event.id);
    navigate(eventHref(stop.event));
    engageWith(stop.event);
  } else {
    navigate(sessionHref(stop.session));
    engage(stop);
  }
}

export function NextButton(): VNode | null {
  if (!anyAttention.value) return null;
  return <IconButton label="Next needing attention" aria-keyshortcuts="N" icon={SkipForward} onClick={goToNext} />;
}

import { useEffect, useRef } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import type { InboxScope } from '../../src/contract/inbox.ts';
import { online } from '../data/connection.ts';
import { canBeSeen, clearsAtGlance } from '../data/event-rules.ts';
import { markSeen } from '../data/inbox.ts';
import { focused, usedWithin, visible } from '../ui/visibility.ts';

const glanceMs = 1000;
/** What is seen is not pushed, and a window keeps its focus after the person has walked away. */
const attended = usedWithin(15_000);

type Engagements = Record<'onClick' | 'onKeyDown' | 'onWheel' | 'onTouchMove', () => void>;

/**
 * Marks what a page shows as seen: what is only news after a second in a focused window, and what needs the person
 * once they click, type or scroll in the element that the result is spread on.
 */
export function useAttention(scope: InboxScope, shown: readonly HubEvent[]): Engagements {
  const engaging = useRef(false);
  const newest = shown.filter(clearsAtGlance).reduce((seq, event) => Math.max(seq, event.seq), 0);
  const looking = visible.value && focused.value && attended.value && online.value;

  useEffect(() => {
    if (!newest || !looking) return;
    // A failure leaves it unseen, which is safe, and the next look tries again.
    const timer = setTimeout(() => markSeen('glanced', scope).catch(() => {}), glanceMs);
    return () => clearTimeout(timer);
  }, [newest, looking]);

  function engage(): void {
    if (engaging.current || !online.peek() || !shown.some(canBeSeen)) return;
    engaging.current = true;
    markSeen('engaged', scope)
      .catch(() => {})
      .finally(() => {
        engaging.current = false;
      });
  }

  return { onClick: engage, onKeyDown: engage, onWheel: engage, onTouchMove: engage };
}

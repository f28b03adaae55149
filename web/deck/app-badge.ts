import { effect } from '@preact/signals';
import { counts, inboxReady } from '../data/inbox.ts';

/** An app's icon has only a red badge, so it counts what makes the bell's badge red. */
export function mirrorBadge(): void {
  let shown: number | undefined;
  effect(() => {
    const { needsYou } = counts.value;
    if (!inboxReady.value || needsYou === shown) return;
    shown = needsYou;
    navigator.setAppBadge?.(needsYou).catch(() => {});
  });
}

import { BellOff } from 'lucide-preact';
import type { VNode } from 'preact';
import { isPaused, type PolicySettings } from '../../src/contract/policy.ts';
import { coarseNow } from '../data/clock.ts';
import { Notice } from '../ui/notice.tsx';
import { Clock } from '../ui/time.tsx';

/** A pause that was forgotten looks just like agents with nothing to say. */
export function PauseNotice({ policy }: { policy?: PolicySettings }): VNode | null {
  if (!policy || !isPaused(policy, coarseNow.value)) return null;
  return (
    <Notice icon={BellOff}>
      Pushes are paused
      {policy.pausedUntil && (
        <>
          {' '}
          until <Clock at={policy.pausedUntil} />
        </>
      )}
      . <a href="?settings=">Resume in Settings</a>
    </Notice>
  );
}

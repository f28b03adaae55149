import { BellOff } from 'lucide-preact';
import type { VNode } from 'preact';
import { isPaused, type PolicySettings } from '../../src/contract/policy.ts';
import { api } from '../data/api.ts';
import { coarseNow } from '../data/clock.ts';
import { useLoad } from '../data/use-load.ts';
import { Notice } from '../ui/notice.tsx';
import { Clock } from '../ui/time.tsx';

/** A pause that was forgotten looks just like agents with nothing to say. */
export function PauseNotice(): VNode | null {
  const { result: policy } = useLoad('policy', () => api<PolicySettings>('GET', '/api/settings/policy'));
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

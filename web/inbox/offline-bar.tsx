import { CloudOff } from 'lucide-preact';
import type { VNode } from 'preact';
import { online } from '../data/connection.ts';
import { reconnect } from '../data/feed.ts';
import { currentAt } from '../data/snapshot.ts';
import { Button } from '../ui/button.tsx';
import { Clock } from '../ui/time.tsx';

export function OfflineBar(): VNode | null {
  if (online.value) return null;
  const at = currentAt.value;
  return (
    <div class="offline-bar small" role="status">
      <CloudOff size={16} />
      <span class="grow">
        <strong>Offline.</strong> Read-only
        {at && (
          <>
            , as of <Clock at={at} />
          </>
        )}
      </span>
      <Button variant="quiet" onClick={reconnect}>
        Retry
      </Button>
    </div>
  );
}

import { CloudOff } from 'lucide-preact';
import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { holdChoices } from '../conversation/hold-choices.ts';
import { online } from '../data/connection.ts';
import { reconnect } from '../data/feed.ts';
import { currentAt } from '../data/snapshot.ts';
import { Button } from '../ui/button.tsx';
import { Clock } from '../ui/time.tsx';

function Bar(): VNode {
  // As it goes, the page moves up and its buttons come back to life.
  useLayoutEffect(() => holdChoices, []);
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

export function OfflineBar(): VNode | null {
  return online.value ? null : <Bar />;
}

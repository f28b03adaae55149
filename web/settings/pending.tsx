import { CloudOff } from 'lucide-preact';
import type { VNode } from 'preact';
import { online } from '../data/connection.ts';
import type { Remote } from '../data/use-remote.ts';
import { Button } from '../ui/button.tsx';
import { HubText } from '../ui/hub-text.tsx';
import { Empty, Loading, Notice } from '../ui/notice.tsx';

/** Stands in for a screen until its data has come. */
export function Pending({ remote }: { remote: Pick<Remote<unknown>, 'error' | 'reload'> }): VNode {
  if (!online.value) {
    return (
      <Empty icon={CloudOff} title="Offline">
        These settings are kept on the hub. They will show once it is back in reach.
      </Empty>
    );
  }
  if (!remote.error) return <Loading />;
  return (
    <Notice tone="danger">
      <div class="stack">
        <p>
          <HubText text={remote.error.message} />
        </p>
        <Button class="setting-add" onClick={remote.reload}>
          Try again
        </Button>
      </div>
    </Notice>
  );
}

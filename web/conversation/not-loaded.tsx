import { CloudOff, SearchX } from 'lucide-preact';
import type { VNode } from 'preact';
import { online } from '../data/connection.ts';
import { isNotFound } from '../data/inbox.ts';
import { Empty, Loading, Notice } from '../ui/notice.tsx';

/** Stands in for what has not loaded. `missing` is the title for what the hub does not know. */
export function NotLoaded({ error, missing }: { error?: unknown; missing?: string }): VNode {
  if (missing && isNotFound(error)) {
    return (
      <Empty icon={SearchX} title={missing}>
        <p>It may have been removed with old history, or the link may be for another hub.</p>
        <a class="button" href="./">
          Go to the inbox
        </a>
      </Empty>
    );
  }
  if (!online.value) {
    return (
      <Empty icon={CloudOff} title="The hub is out of reach">
        This loads by itself when it is back.
      </Empty>
    );
  }
  return error instanceof Error ? <Notice tone="danger">{error.message}</Notice> : <Loading />;
}

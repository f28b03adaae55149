import { useState } from 'preact/hooks';
import type { EventPage, HubEvent } from '../../src/contract/event.ts';
import { listEvents } from './inbox.ts';
import { useLoad } from './use-load.ts';

interface EventList {
  /** As the hub listed them, newest first; undefined until the first page is in. The store has newer copies. */
  items?: HubEvent[];
  error?: unknown;
  /** Absent at the end. */
  loadMore?: () => Promise<void>;
}

export function useEventList(query: Record<string, string>): EventList {
  const { result: first, error } = useLoad(JSON.stringify(query), () => listEvents(query));
  const [grown, setGrown] = useState<EventPage & { first: EventPage }>();
  const page = grown && grown.first === first ? grown : first;
  if (!first || !page) return { error };

  const { items, next: before } = page;
  if (!before) return { items };
  return {
    items,
    async loadMore() {
      const more = await listEvents({ ...query, before });
      setGrown({ first, items: [...items, ...more.items], next: more.next });
    },
  };
}

import type { EventPage, HubEvent } from '../../src/contract/event.ts';
import type { ChangePage, Inbox } from '../../src/contract/inbox.ts';
import { defaults, limits } from '../../src/contract/limits.ts';
import { type Client, patienceMs } from '../client.ts';
import { keepTrying } from '../keep-trying.ts';

export interface FeedBatch {
  /** Events not yielded before, oldest first. */
  arrived: HubEvent[];
  /** Newer copies of events yielded before. */
  changed: HubEvent[];
  /** They arrived while nobody was following. */
  isBacklog: boolean;
}

interface FollowOptions {
  onOutage(error: Error): void;
  /** The time by which the caller wants its next batch, even an empty one. */
  wakeAtMs?(): number;
}

/** A feed that never falls quiet is still handed over this often. */
const gatherMs = 1000;

async function readBacklog(client: Client): Promise<{ cursor: number; events: HubEvent[] }> {
  const { cursor, needsYou } = await client.get<Inbox>('/api/inbox');
  const { items } = await client.get<EventPage>(`/api/events?limit=${limits.pageItems}`);
  const unseen = [...needsYou, ...items.filter(({ seenAt }) => !seenAt)].filter(({ seq }) => seq <= cursor);
  return { cursor, events: [...new Map(unseen.map((event) => [event.id, event])).values()] };
}

function bySeq(events: Iterable<HubEvent>): HubEvent[] {
  return [...events].sort((one, other) => one.seq - other.seq);
}

/** What is unseen now, then every new event once, through restarts of the hub. Long polls pass any proxy. */
export async function* followFeed(client: Client, { onOutage, wakeAtMs }: FollowOptions): AsyncGenerator<FeedBatch> {
  const patience = { everyMs: 2000, onOutage };
  let { cursor, events } = await keepTrying(() => readBacklog(client), patience);
  yield { arrived: bySeq(events), changed: [], isBacklog: true };

  // The feed holds only each event's latest copy, so an event may first appear well past its own position. Only an
  // empty page proves that everything stored up to the cursor has been seen.
  let settled = cursor;
  const yielded = new Set<string>();
  for (;;) {
    const gathered = new Map<string, HubEvent>();
    let isBacklog = false;
    let firstPageMs: number | undefined;
    let page: ChangePage;
    do {
      page = await keepTrying((failed) => {
        isBacklog ||= failed;
        const untilWakeMs = Math.max(0, (wakeAtMs?.() ?? Number.POSITIVE_INFINITY) - Date.now());
        const seconds = firstPageMs || failed ? 0 : Math.min(Math.ceil(untilWakeMs / 1000), defaults.waitSeconds);
        return client.get<ChangePage>(`/api/changes?after=${cursor}&timeout=${seconds}`, {
          timeoutMs: seconds * 1000 + patienceMs(),
        });
      }, patience);
      firstPageMs ??= Date.now();
      cursor = page.cursor;
      // A hub restored from a backup goes on from an earlier position.
      settled = Math.min(settled, (page.changes[0]?.change ?? Number.POSITIVE_INFINITY) - 1);
      for (const change of page.changes) if ('event' in change) gathered.set(change.event.id, change.event);
    } while (page.changes.length > 0 && (isBacklog || Date.now() - firstPageMs < gatherMs));

    const isNew = ({ id, seq }: HubEvent): boolean => seq > settled && !yielded.has(id);
    events = bySeq(gathered.values());
    const batch = { arrived: events.filter(isNew), changed: events.filter((event) => !isNew(event)), isBacklog };
    for (const { id } of batch.arrived) yielded.add(id);
    if (page.changes.length === 0) {
      settled = cursor;
      yielded.clear();
    }
    yield batch;
  }
}

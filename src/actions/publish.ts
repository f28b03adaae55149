import { ApiError } from '../contract/errors.ts';
import type { PublishRequest } from '../contract/event.ts';
import { outranks } from '../contract/event-types.ts';
import { isId } from '../contract/ids.ts';
import type { NewEvent } from '../store/queries/insert-events.ts';
import { findDuplicate, findKeyed, readEvent, type StoredEvent } from '../store/queries/read-events.ts';
import { clearEvents } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';
import type { BulkWrite, Tx } from '../store/writer.ts';
import { attachToEvent } from './attach-files.ts';
import { type Arrival, draftEvent } from './draft-event.ts';
import { storeEvents, storeEventsAtOnce } from './store-events.ts';

export interface Published {
  event: StoredEvent;
  /** False for a repeat, and for a send that `dedupe` made needless: `event` is then the earlier one. */
  created: boolean;
}

function fileIdsOf({ content: { assets = {}, image, attachment } }: NewEvent): string[] {
  return [...Object.values(assets), image, attachment?.file].filter((id): id is string => !!id && isId(id, 'file'));
}

/** An update buzzes only when it ends the task or is more severe, or when what it updates is long past. */
function isMereUpdate(draft: NewEvent, earlier: StoredEvent): boolean {
  const stillCurrent = (earlier.expiresAt ?? 0) > draft.createdAt && earlier.clearedBy !== 'agent';
  return stillCurrent && !draft.content.final && !outranks(draft.level, earlier.level);
}

/** Publishes inside a transaction that is already open. Undefined means that the id was taken. */
export async function publishWithin(tx: Tx, draft: NewEvent): Promise<Published | undefined> {
  const { key, dedupe } = draft;
  const duplicate = dedupe === undefined ? undefined : await findDuplicate(tx.db, { ...draft, dedupe });
  if (duplicate) return (await readEvent(tx.db, draft.id)) ? undefined : { event: duplicate, created: false };
  const earlier = key === undefined ? undefined : await findKeyed(tx.db, { ...draft, key });
  const quiet = earlier && isMereUpdate(draft, earlier);
  const [event] = await storeEvents(tx, [quiet ? { ...draft, content: { ...draft.content, quiet } } : draft]);
  if (!event) return undefined;
  if (earlier) await clearEvents(tx, [earlier.id], 'replacement', draft.createdAt);
  const fileIds = fileIdsOf(draft);
  if (fileIds.length) await attachToEvent(tx, event, fileIds);
  return { event, created: true };
}

const plainEvents: BulkWrite<NewEvent, StoredEvent | undefined> = {
  within: storeEvents,
  atOnce: storeEventsAtOnce,
  overlaps: true,
};

/** A `--final` changes its session's state, so it needs a transaction, and must not overtake the sends before it. */
const finalEvents: typeof plainEvents = { within: storeEvents };

export async function publish(
  store: Store,
  owner: string,
  request: PublishRequest,
  arrival: Arrival,
): Promise<Published> {
  store.assertRoom();
  const draft = draftEvent(owner, request, arrival);
  const standsAlone = draft.key === undefined && draft.dedupe === undefined && fileIdsOf(draft).length === 0;
  if (standsAlone) {
    const event = await store.writer.writeInBulk(request.final ? finalEvents : plainEvents, draft, draft.bytes);
    if (event) return { event, created: true };
  } else {
    const published = await store.writer.write((tx) => publishWithin(tx, draft));
    if (published) return published;
  }
  const event = await readEvent(store.db, draft.id);
  if (event?.owner === owner && event.digest === draft.digest) return { event, created: false };
  throw new ApiError('conflict', `id: ${draft.id} already names a different event; use a new id`, { path: 'id' });
}

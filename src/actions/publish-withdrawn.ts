import type { PublishRequest } from '../contract/event.ts';
import { closeEvent } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';
import { draftEvent } from './draft-event.ts';
import { publishWithin } from './publish.ts';

/**
 * Stores an event that its agent cancelled while it lay in an outbox. One commit opens and closes it, so nobody can
 * answer it in between. If its id is taken, nothing happens.
 */
export async function publishWithdrawn(
  store: Store,
  owner: string,
  request: PublishRequest,
  reason: string | undefined,
  now: number,
): Promise<void> {
  store.assertRoom();
  const draft = draftEvent(owner, request, { now });
  await store.writer.write(async (tx) => {
    const published = await publishWithin(tx, draft);
    if (published?.created)
      await closeEvent(tx, draft.id, now, { state: 'cancelled', cancelled: { by: 'agent', reason } });
  });
}

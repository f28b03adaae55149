// ntfy's sequences: sends of one token and topic, of which each replaces the one before.
import { ApiError } from '../contract/errors.ts';
import type { PublishRequest } from '../contract/event.ts';
import { idPrefixes } from '../contract/ids.ts';
import { findKeyed, hasId, readEvent, type StoredEvent } from '../store/queries/read-events.ts';
import { clearEvents, seenBy, updateEvents } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';
import { draftEvent } from './draft-event.ts';
import { publishWithin } from './publish.ts';

interface Sequence {
  owner: string;
  topic: string;
  /** Chosen by the sender, or the id of the first message. */
  id: string;
}

function keyOf({ topic, id }: Sequence): string {
  return `${topic}/${id}`;
}

/** The latest message, and the first if it was sent without a sequence, since no key leads to that one. */
async function findMessages({ db }: Tx, sequence: Sequence): Promise<StoredEvent[]> {
  const { owner, topic, id } = sequence;
  const found = [
    await findKeyed(db, { owner, sessionId: null, key: keyOf(sequence) }),
    await readEvent(db, idPrefixes.send + id),
  ];
  return found.filter((event): event is StoredEvent => event?.owner === owner && event.project === topic);
}

/** Also one that the person has cleared, so that the next message counts as news and not as an update. */
async function withdraw(tx: Tx, messages: StoredEvent[], now: number): Promise<void> {
  const ids = messages.filter(({ clearedBy }) => clearedBy !== 'agent').map(({ id }) => id);
  if (ids.length) await updateEvents(tx, hasId(ids), { ...seenBy(now), clearedAt: now, clearedBy: 'agent' });
}

export function withdrawSequence(store: Store, sequence: Sequence, now: number): Promise<void> {
  return store.writer.write(async (tx) => withdraw(tx, await findMessages(tx, sequence), now));
}

export async function publishInSequence(
  store: Store,
  sequence: Sequence,
  request: PublishRequest,
  now: number,
): Promise<StoredEvent> {
  store.assertRoom();
  const draft = draftEvent(sequence.owner, { ...request, key: keyOf(sequence) }, { now });
  const published = await store.writer.write(async (tx) => {
    const earlier = await findMessages(tx, sequence);
    const scheduled = earlier.some(({ createdAt, content }) => createdAt + (content.delaySeconds ?? 0) * 1000 > now);
    // A dead man's switch keeps putting off its alarm: the old one must never ring, and the new one must.
    if (scheduled || request.delaySeconds) await withdraw(tx, earlier, now);
    const result = await publishWithin(tx, draft);
    const unkeyed = earlier.filter(({ key }) => key === null).map(({ id }) => id);
    if (unkeyed.length) await clearEvents(tx, unkeyed, 'replacement', now);
    return result;
  });
  if (!published) throw new ApiError('conflict', `${draft.id} is taken; send the message again`);
  return published.event;
}

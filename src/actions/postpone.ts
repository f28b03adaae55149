// Snoozing a decision and extending its deadline. Either leaves it pending and in the inbox.

import { ApiError } from '../contract/errors.ts';
import { defaults } from '../contract/limits.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import { hasId, readEvent, type StoredEvent } from '../store/queries/read-events.ts';
import { rejudgeEvent } from '../store/queries/revisit-deliveries.ts';
import { updateEvents } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';
import { hasRunOut } from './deadline.ts';
import { findEvent } from './find-event.ts';

type Times = Pick<StoredEvent, 'snoozedUntil' | 'expiresAt'>;
export type Postponement = 'snooze' | 'extend';

const postponements: Record<Postponement, (times: Times, ms: number, now: number) => Times> = {
  snooze({ expiresAt }, ms, now) {
    if (ms === 0) return { snoozedUntil: null, expiresAt };
    // A decision that came back with no time left to answer it would not have been snoozed, but dropped.
    return {
      snoozedUntil: now + ms,
      expiresAt: expiresAt && Math.max(expiresAt, now + ms + defaults.askSeconds * 1000),
    };
  },
  extend: ({ snoozedUntil, expiresAt }, ms) => ({ snoozedUntil, expiresAt: expiresAt && expiresAt + ms }),
};

export async function postpone(
  store: Store,
  actor: Actor,
  id: string,
  { how, seconds }: { how: Postponement; seconds: number },
  now: number,
): Promise<{ event: StoredEvent; refusal?: string }> {
  if ((await findEvent(store, id)).kind === 'send') {
    throw new ApiError('conflict', `${id} is a send; only an ask or a form can be put off`);
  }
  const changed = await store.writer.write(async (tx) => {
    const event = await readEvent(tx.db, id);
    if (event?.state !== 'pending' || hasRunOut(event, now)) return false;
    await updateEvents(tx, hasId([id]), postponements[how](event, Math.round(seconds * 1000), now));
    await rejudgeEvent(tx, id, now);
    await recordAudit(tx, actor, { at: now, action: `event.${how}`, subject: id, detail: `${seconds} s` });
    return true;
  });
  return { event: await findEvent(store, id), refusal: changed ? undefined : 'it is no longer pending' };
}

import { type PresenceReport, presenceTiming } from '../contract/policy.ts';
import { savePresence } from '../store/queries/destinations.ts';
import { rejudgeHeld } from '../store/queries/revisit-deliveries.ts';
import type { Store } from '../store/store.ts';

/** A view that is hidden or left frees the pushes that waited for it. */
export function reportPresence(store: Store, deviceId: string, report: PresenceReport, now: number): Promise<void> {
  const until = report.active ? now + presenceTiming.lifeMs : 0;
  const presence = { deviceId, sessionId: report.session ?? null, eventId: report.event ?? null, until };
  return store.writer.write(async (tx) => {
    const sameView = await savePresence(tx, presence, now);
    if (!sameView) await rejudgeHeld(tx, now, 'presence');
  });
}

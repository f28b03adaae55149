import type { HubEvent } from '../../src/contract/event.ts';
import type { HubSession } from '../../src/contract/session.ts';
import { inTurn, isMissed } from '../data/event-rules.ts';

/** A place that wants a visit: an event's own page, or a session's. */
export type Stop = { event: HubEvent } | { session: string };

/**
 * Pending decisions, in turn; then whatever else needs you; then Missed; then sessions that finished.
 * Landing marks a stop seen, which takes it out. A pending decision cannot be marked, so `visited` takes it out.
 */
export function attentionQueue(
  events: readonly HubEvent[],
  sessions: readonly HubSession[],
  visited: ReadonlySet<string>,
  nowMs: number,
): Stop[] {
  const wanting = inTurn(
    events.filter((event) => event.needsYou || isMissed(event)),
    nowMs,
  );
  const stops = new Map<string, Stop>();
  const add = (stop: Stop): unknown => stops.set('event' in stop ? stop.event.id : `session ${stop.session}`, stop);

  for (const event of wanting) if (event.state === 'pending' && !visited.has(event.id)) add({ event });
  for (const event of wanting) {
    if (event.needsYou && event.state !== 'pending') add(event.session ? { session: event.session.id } : { event });
  }
  for (const event of wanting) if (isMissed(event)) add({ event });
  for (const session of sessions.toReversed()) if (session.attention === 'finished') add({ session: session.id });
  return [...stops.values()];
}

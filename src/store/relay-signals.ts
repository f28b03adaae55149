// Carries signals between replicas by LISTEN/NOTIFY, with a slow poll behind it.
import { randomUUID } from 'node:crypto';
import type postgres from 'postgres';
import type { StoreLog } from './driver.ts';
import { type Raised, type Signals, type Topic, topics } from './signals.ts';

const channel = 'notify_signals';
/** NOTIFY takes under 8,000 bytes. Past this, replicas are told the topics without their ids. */
const maxPayloadChars = 7000;
const slowPollMs = 5000;
const accessPollMs = 800;
/** What every publish raises is told at most this often, since each NOTIFY is a commit of its own. */
const routine: ReadonlySet<Topic> = new Set(['changed', 'due', 'deadline']);
const routineGapMs = 15;

function payloadOf(sender: string, raised: Raised): string {
  const whole = JSON.stringify([sender, [...raised].map(([topic, ids]) => [topic, [...ids]])]);
  return whole.length < maxPayloadChars
    ? whole
    : JSON.stringify([sender, [...raised.keys()].map((topic) => [topic, []])]);
}

/** Returns the function that stops it. */
export async function relaySignals(client: postgres.Sql, signals: Signals, log: StoreLog): Promise<() => void> {
  const self = randomUUID();
  const untold: Raised = new Map();
  let gap: NodeJS.Timeout | undefined;

  function tell(): void {
    clearTimeout(gap);
    gap = untold.size ? setTimeout(tell, routineGapMs) : undefined;
    if (!gap) return;
    client
      .notify(channel, payloadOf(self, untold))
      .catch((err: unknown) => log.warn({ err }, 'could not wake the other replicas'));
    untold.clear();
  }

  signals.forward = (raised) => {
    for (const [topic, ids] of raised) {
      const earlier = untold.get(topic);
      // No ids means all of them.
      untold.set(topic, new Set(earlier?.size === 0 || ids.size === 0 ? [] : [...(earlier ?? []), ...ids]));
    }
    if (!gap || [...raised.keys()].some((topic) => !routine.has(topic))) tell();
  };
  const receive = (payload: string): void => {
    const [sender, entries] = JSON.parse(payload) as [string, [Topic, string[]][]];
    if (sender !== self) for (const [topic, ids] of entries) signals.emit(topic, new Set(ids));
  };
  const wake = (which: readonly Topic[]) => (): void => {
    for (const topic of which) signals.emit(topic);
  };
  await client.listen(channel, receive, wake(topics));
  // Parked waits have a slower check of their own.
  const polls = [
    setInterval(wake(topics.filter((topic) => topic !== 'closed')), slowPollMs),
    setInterval(wake(['access']), accessPollMs),
  ];
  return () => {
    tell();
    clearTimeout(gap);
    for (const poll of polls) clearInterval(poll);
  };
}

import type { ChannelName } from '../contract/event.ts';
import { countedRules, type PolicyCounts } from '../contract/policy.ts';
import type { Db } from '../store/driver.ts';
import { readBacklog, readCounts } from '../store/queries/deliveries.ts';

export interface DeliveryCounts extends PolicyCounts {
  /** Totals of `accepted`, `shown`, `retried`, `failed` and `skipped`. */
  outcomes: { channel: ChannelName; outcome: string; count: number }[];
  /** Pushes that are due or being retried, and how long the oldest has waited. */
  queued: number;
  oldestQueuedSeconds: number;
}

/** Totals since the first start, of all replicas together. */
export async function readDeliveryCounts(db: Db, now: number): Promise<DeliveryCounts> {
  const [counts, { queued, oldestAt }] = await Promise.all([readCounts(db), readBacklog(db, now)]);
  const held = Object.fromEntries(countedRules.map((rule) => [rule, counts.get(`held ${rule}`) ?? 0]));
  return {
    held: held as PolicyCounts['held'],
    backgroundWouldHold: counts.get('would-hold background') ?? 0,
    outcomes: [...counts].flatMap(([name, count]) => {
      const [kind, channel, outcome = ''] = name.split(' ');
      return kind === 'outcome' ? [{ channel: channel as ChannelName, outcome, count }] : [];
    }),
    queued,
    oldestQueuedSeconds: oldestAt === null ? 0 : Math.max(0, now - oldestAt) / 1000,
  };
}

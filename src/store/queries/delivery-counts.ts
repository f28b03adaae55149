// Running totals of what became of deliveries, since the first start and of all replicas together.
import { type SQL, sql } from 'drizzle-orm';
import type { ChannelName } from '../../contract/event.ts';
import { countedRules, type PolicyCounts } from '../../contract/policy.ts';
import { type Db, rowsOf, textList } from '../driver.ts';
import { deliveryCounts } from '../schema/deliveries.ts';

/** The names under which the totals are stored. */
export const countNames = {
  held: (rule: string) => `held ${rule}`,
  wouldHold: 'would-hold background',
  outcome: (channel: ChannelName, outcome: string) => `outcome ${channel} ${outcome}`,
};

/** The statement that adds one to a total for each time that it is named. */
export function addToCounts(names: string[]): SQL {
  return sql`insert into delivery_counts (name, count) select name, count(*) from unnest(${textList(names)}) name group by name
    on conflict (name) do update set count = delivery_counts.count + excluded.count`;
}

interface DeliveryCounts extends PolicyCounts {
  /** Totals of `accepted`, `shown`, `retried`, `failed` and `skipped`. */
  outcomes: { channel: string; outcome: string; count: number }[];
}

export async function readDeliveryCounts(db: Db): Promise<DeliveryCounts> {
  const counts = new Map((await db.select().from(deliveryCounts)).map(({ name, count }) => [name, count]));
  const held = Object.fromEntries(countedRules.map((rule) => [rule, counts.get(countNames.held(rule)) ?? 0]));
  return {
    held: held as PolicyCounts['held'],
    backgroundWouldHold: counts.get(countNames.wouldHold) ?? 0,
    outcomes: [...counts].flatMap(([name, count]) => {
      const [kind, channel = '', outcome = ''] = name.split(' ');
      return kind === 'outcome' ? [{ channel, outcome, count }] : [];
    }),
  };
}

interface Backlog {
  queued: number;
  oldestSeconds: number;
}

/** The rows that the policy has not held and no service has taken yet, and how long the oldest has waited. */
export async function readBacklog(db: Db, now: number): Promise<Backlog> {
  const [backlog] = await rowsOf<Backlog>(
    db,
    sql`select count(*)::int as queued, greatest(${now}::bigint - min(status_at), 0)::float8 / 1000 as "oldestSeconds"
    from deliveries where due_at is not null and status = 'queued' and (due_at <= ${now} or attempts > 0)`,
  );
  return backlog ?? { queued: 0, oldestSeconds: 0 };
}

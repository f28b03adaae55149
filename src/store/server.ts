import { randomUUID } from 'node:crypto';
import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import postgres from 'postgres';
import type { Driver, StoreLog } from './driver.ts';
import { migrateSchema } from './migrate.ts';
import { type Signals, type Topic, topics } from './signals.ts';

const writerLock = 0x6e746601;
const migrationLock = 0x6e746602;
const channel = 'notify_signals';
/** NOTIFY takes under 8,000 bytes. Past this, replicas are told the topics without their ids. */
const maxPayloadChars = 7000;
const slowPollMs = 5000;
const accessPollMs = 800;

const options = {
  connect_timeout: 3,
  onnotice: () => {},
  // A server tuned to acknowledge before the disk would break the first promise.
  connection: { application_name: 'notify', synchronous_commit: 'on' },
} as const;

async function migrateAlone(url: string): Promise<void> {
  const client = postgres(url, { ...options, max: 1 });
  try {
    await client`select pg_advisory_lock(${migrationLock})`;
    const db = drizzle(client);
    await migrateSchema(db, (config) => migrate(db, config));
  } finally {
    await client.end();
  }
}

/** Carries signals between replicas. Returns the function that stops its polls. */
async function relaySignals(client: postgres.Sql, signals: Signals, log: StoreLog): Promise<() => void> {
  const self = randomUUID();
  signals.forward = (raised) => {
    const entries = [...raised].map(([topic, ids]) => [topic, [...ids]]);
    const whole = JSON.stringify([self, entries]);
    const payload =
      whole.length < maxPayloadChars ? whole : JSON.stringify([self, entries.map(([topic]) => [topic, []])]);
    client.notify(channel, payload).catch((err: unknown) => log.warn({ err }, 'could not wake the other replicas'));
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
  return () => polls.forEach(clearInterval);
}

export async function openServer(url: string, signals: Signals, log: StoreLog): Promise<Driver> {
  await migrateAlone(url);
  const client = postgres(url, { ...options, max: 8 });
  const db = drizzle(client);
  const stopPolls = await relaySignals(client, signals, log);
  return {
    kind: 'server',
    db,
    exclusively: (run) =>
      db.transaction(async (tx) => {
        await tx.execute(sql.raw(`select pg_advisory_xact_lock(${writerLock})`));
        return run(tx);
      }),
    assertRoom: () => {},
    async close() {
      stopPolls();
      await client.end({ timeout: 2 });
    },
  };
}

import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import postgres from 'postgres';
import type { Driver, StoreLog } from './driver.ts';
import { migrateSchema } from './migrate.ts';
import { relaySignals } from './relay-signals.ts';
import type { Signals } from './signals.ts';
import { plannerSettings, statementNamer } from './statement-names.ts';

const writerLock = 0x6e746601;
const migrationLock = 0x6e746602;

const options = {
  connect_timeout: 3,
  onnotice: () => {},
  // A server tuned to acknowledge before the disk would break the first promise.
  connection: { application_name: 'notify', synchronous_commit: 'on', ...plannerSettings },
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

/** A client for Drizzle that prepares the statements that repeat. */
function preparing<Client extends postgres.Sql | postgres.TransactionSql>(
  client: Client,
  nameOf = statementNamer(),
): Client {
  const nested = (method: 'begin' | 'savepoint') => (run: (tx: postgres.TransactionSql) => unknown) =>
    (client as postgres.Sql & postgres.TransactionSql)[method]((tx) => run(preparing(tx, nameOf)));
  return {
    options: (client as postgres.Sql).options,
    unsafe: (text: string, params: never[]) => client.unsafe(text, params, { prepare: nameOf(text) !== undefined }),
    begin: nested('begin'),
    savepoint: nested('savepoint'),
  } as unknown as Client;
}

export async function openServer(url: string, signals: Signals, log: StoreLog): Promise<Driver> {
  await migrateAlone(url);
  const client = postgres(url, { ...options, max: 8 });
  const db = drizzle({ client: preparing(client) });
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

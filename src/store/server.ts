import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import postgres from 'postgres';
import { type Driver, type StoreLog, writerLock } from './driver.ts';
import { migrateSchema } from './migrate.ts';
import { relaySignals } from './relay-signals.ts';
import type { Signals } from './signals.ts';
import { plannerSettings, statementNamer } from './statement-names.ts';
import { watchServer } from './watch-server.ts';

const migrationLock = 0x6e746602;

const applicationName = 'notify';

const options = {
  connect_timeout: 3,
  backoff: () => 0.05,
  onnotice: () => {},
  connection: {
    application_name: applicationName,
    // A server tuned to acknowledge before the disk would break the first promise.
    synchronous_commit: 'on',
    // A replica that freezes while it holds the writers' lock must not stop the others for long.
    idle_in_transaction_session_timeout: 15_000,
    ...plannerSettings,
  },
} as const;

async function withConnection(url: string, run: (client: postgres.Sql) => Promise<void>): Promise<void> {
  const client = postgres(url, { ...options, max: 1 });
  try {
    const [server] = await client`select current_setting('server_encoding') as encoding`.catch((error) => {
      const { host, port, database } = client.options;
      const cause = error.message || error.code;
      throw new Error(`cannot open the database "${database}" at ${host}:${port}: ${cause}. Check NOTIFY_DATABASE_URL`);
    });
    if (server?.encoding !== 'UTF8') {
      throw new Error(
        `the database's encoding is ${server?.encoding}; use one made with \`createdb -E UTF8 -T template0\``,
      );
    }
    await run(client);
  } finally {
    await client.end({ timeout: 2 });
  }
}

function migrateAlone(url: string): Promise<void> {
  return withConnection(url, async (client) => {
    await client`select pg_advisory_lock(${migrationLock})`;
    const db = drizzle(client);
    await migrateSchema(db, (config) => migrate(db, config));
  });
}

export function assertNoHub(url: string): Promise<void> {
  return withConnection(url, async (client) => {
    const others = await client`select from pg_stat_activity
      where datname = current_database() and application_name = ${applicationName} and pid <> pg_backend_pid()`;
    if (others.length) throw new Error('a hub is using this database; stop every replica first');
  });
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
  // The timeout is for one connection that dies unnoticed while the others live.
  const newPool = (): postgres.Sql => postgres(url, { ...options, max: 8, query_timeout: 60 });
  let pool = newPool();
  const client = preparing(pool);
  const db = drizzle({ client });
  let stopRelay: (() => void) | undefined = await relaySignals(pool, signals, log);
  const stopWatching = watchServer({
    connect: () => postgres(url, { ...options, max: 1, max_lifetime: 0 }),
    // An ended pool fails what it has under way, and refuses what comes next at once.
    away(err) {
      if (stopRelay) log.warn({ err }, 'the database is away; requests get 503 until it is back');
      stopRelay?.();
      stopRelay = undefined;
      void pool.end({ timeout: 0 });
    },
    async back() {
      pool = newPool();
      Object.assign(client, preparing(pool));
      // Drizzle sets its parsers on a client when it first meets it.
      drizzle({ client });
      stopRelay = await relaySignals(pool, signals, log);
      log.warn({}, 'the database is back');
    },
  });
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
      await stopWatching();
      stopRelay?.();
      await pool.end({ timeout: 2 });
    },
  };
}

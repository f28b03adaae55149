import { join } from 'node:path';
import { ok } from '../../test/support/api.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { createDatabase, startPostgres } from '../../test/support/postgres.ts';
import { startPushService } from '../../test/support/push-service.ts';
import { startNtfy } from '../ntfy.ts';
import { publishRate } from '../publish-load.ts';
import { median, type Row } from '../row.ts';

interface Rates {
  name: string;
  many: number;
  one: number;
}

const wal = (synchronous: string): string =>
  `pragma journal_mode = WAL; pragma synchronous = ${synchronous}; pragma temp_store = memory;`;

/** `syncs` says whether it has a write on disk before it replies. */
function ntfyConfigurations(databaseUrl: string) {
  const sqlite = (extra: object) => (folder: string) => ({ 'cache-file': join(folder, 'cache.db'), ...extra });
  return [
    { name: 'SQLite', syncs: true, configure: sqlite({}) },
    { name: 'SQLite with WAL, syncing', syncs: true, configure: sqlite({ 'cache-startup-queries': wal('full') }) },
    {
      name: 'SQLite with WAL, not syncing',
      syncs: false,
      configure: sqlite({ 'cache-startup-queries': wal('normal') }),
    },
    {
      name: 'SQLite with WAL and batches, not syncing',
      syncs: false,
      configure: sqlite({
        'cache-startup-queries': wal('normal'),
        'cache-batch-size': 25,
        'cache-batch-timeout': '1s',
      }),
    },
    { name: 'PostgreSQL', syncs: true, configure: () => ({ 'database-url': `${databaseUrl}?sslmode=disable` }) },
  ];
}

async function ratesOf(name: string, server: { url: string; token?: string; stop(): Promise<void> }): Promise<Rates> {
  const medianRate = async (connections: number, seconds: number): Promise<number> => {
    const rates = [];
    for (let run = 0; run < 3; run++) rates.push(await publishRate(server, connections, seconds));
    return median(rates);
  };
  try {
    await publishRate(server, 64, 3);
    return { name, many: await medianRate(64, 3), one: await medianRate(1, 1) };
  } finally {
    await server.stop();
  }
}

const perSecond = (rate: number): string => `${Math.round(rate).toLocaleString('en')}/s`;

function compare(work: string, ours: number, theirs: number, times: number, rival: string): Row {
  const measured = `${perSecond(ours)}, ${(ours / theirs).toFixed(1)}× ntfy (${rival})`;
  return { work, measured, target: `≥ ${times}×`, met: ours >= times * theirs };
}

/** Under the default policy, which folds each session's burst into summaries. */
async function measureWithPhone(name: string, env: Record<string, string>): Promise<Row> {
  const service = await startPushService();
  try {
    const hub = await startHub({ ...env, NOTIFY_PUSH_ORIGINS: service.origin });
    await service.enrol(hub);
    const { many } = await ratesOf(name, hub);
    return { work: `Publishes, 64 connections, ${name}, with a push subscription`, measured: perSecond(many) };
  } finally {
    await service.stop();
  }
}

/** ntfy deletes nothing during a run, so neither does the hub. */
async function startHub(env: Record<string, string>) {
  const hub = await spawnHub({ env: { NOTIFY_RATE_LIMIT: '0', ...env } });
  await ok(hub.admin.patch('/api/settings/retention', { maxEvents: 10_000_000 }));
  return hub;
}

export async function measure(): Promise<Row[]> {
  const postgres = await startPostgres();
  try {
    const rivals = [];
    for (const { name, syncs, configure } of ntfyConfigurations(await createDatabase(postgres.url))) {
      rivals.push({ syncs, ...(await ratesOf(name, await startNtfy(configure))) });
    }
    const [fastest] = rivals.toSorted((one, other) => other.many - one.many);
    const [fastestSyncing] = rivals.filter(({ syncs }) => syncs).toSorted((one, other) => other.one - one.one);
    const onServer = async () => ({ NOTIFY_DATABASE_URL: await createDatabase(postgres.url) });
    const hubs = [
      await ratesOf('embedded', await startHub({})),
      await ratesOf('PostgreSQL', await startHub(await onServer())),
    ];
    return [
      ...rivals.map(({ name, many, one }) => ({
        work: `ntfy, ${name}: 64 connections · one`,
        measured: `${perSecond(many)} · ${perSecond(one)}`,
      })),
      ...hubs.flatMap(({ name, many, one }) => [
        compare(`Publishes, 64 connections, ${name}`, many, fastest.many, 5, fastest.name),
        compare(`Publishes, one connection, ${name}`, one, fastestSyncing.one, 1, fastestSyncing.name),
      ]),
      await measureWithPhone('embedded', {}),
      await measureWithPhone('PostgreSQL', await onServer()),
    ];
  } finally {
    await postgres.stop();
  }
}

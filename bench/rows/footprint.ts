import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createHome } from '../../test/support/hub-home.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { createDatabase, startPostgres } from '../../test/support/postgres.ts';
import { publishRate } from '../publish-load.ts';
import { median, type Row, residentMb, timeMs } from '../row.ts';

const settleMs = 10_000;
type Hub = Awaited<ReturnType<typeof spawnHub>>;

async function barePgliteMb(): Promise<number> {
  const home = createHome(true);
  // Held in a global, or the garbage collector would free the database while the process idles.
  const program = `import { PGlite } from '@electric-sql/pglite';
    globalThis.held = await PGlite.create(process.argv[1]); await held.query('select 1'); console.log('ready'); process.stdin.resume();`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', program, join(home, 'database')]);
  await once(child.stdout, 'data');
  await sleep(settleMs);
  const megabytes = residentMb(child.pid as number);
  child.kill();
  await once(child, 'exit');
  rmSync(home, { recursive: true });
  return megabytes;
}

/** After a restart, since the first start also makes the schema. */
async function idleMb(hub: Hub): Promise<number> {
  await hub.pair();
  await hub.kill('SIGTERM');
  await hub.start();
  await hub.send();
  await sleep(settleMs);
  return residentMb(hub.pid());
}

async function restartMs(hub: Hub, signal: NodeJS.Signals): Promise<number> {
  const times = [];
  for (let run = 0; run < 5; run++) {
    await publishRate(hub, 64, 1);
    await hub.kill(signal);
    times.push(await timeMs(hub.start));
  }
  return median(times);
}

export async function measure(): Promise<Row[]> {
  const postgres = await startPostgres();
  const embedded = await spawnHub({ env: { NOTIFY_RATE_LIMIT: '0' } });
  const onServer = await spawnHub({ env: { NOTIFY_DATABASE_URL: await createDatabase(postgres.url) } });
  try {
    const [embeddedMb, serverMb] = await Promise.all([idleMb(embedded), idleMb(onServer)]);
    // What V8's compiler leaves resident differs from start to start, so the hub is held to the lowest of three.
    const bare = [await barePgliteMb(), await barePgliteMb(), await barePgliteMb()];
    const bareMb = Math.min(...bare);
    const [cleanMs, killedMs] = [await restartMs(embedded, 'SIGTERM'), await restartMs(embedded, 'SIGKILL')];
    return [
      {
        work: 'Idle memory, embedded',
        measured: `${Math.round(embeddedMb)} MB; bare PGlite ${bare.map(Math.round).join(', ')} MB`,
        target: '≤ bare + 40 MB',
        met: embeddedMb <= bareMb + 40,
      },
      {
        work: 'Idle memory, PostgreSQL',
        measured: `${Math.round(serverMb)} MB`,
        target: '≤ 90 MB',
        met: serverMb <= 90,
      },
      {
        work: 'Restart to ready, embedded: after a stop · after `kill -9` under load',
        measured: `${Math.round(cleanMs)} ms · ${Math.round(killedMs)} ms`,
        target: '≤ 1,500 ms',
        met: Math.max(cleanMs, killedMs) <= 1500,
      },
    ];
  } finally {
    await Promise.all([embedded.stop(), onServer.stop()]);
    await postgres.stop();
  }
}

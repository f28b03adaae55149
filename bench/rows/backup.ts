// Backs an embedded hub up, restores that into PostgreSQL and into a new embedded hub, and watches their memory.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { mintId } from '../../src/contract/ids.ts';
import { MB } from '../../src/contract/limits.ts';
import { ok } from '../../test/support/api.ts';
import { createHome } from '../../test/support/hub-home.ts';
import { notifyProgram, spawnHub } from '../../test/support/hub-process.ts';
import { createDatabase, startPostgres } from '../../test/support/postgres.ts';
import { type Row, residentMb, timeMs } from '../row.ts';

const fileMb = 16;
const sizesMb = [128, 1024];
/** What the collector's timing alone can make a peak differ by. */
const slackMb = 64;

interface Run {
  seconds: number;
  peakMb: number;
}

/** Runs a command, and adds the memory of the hub that serves it, if one does. */
async function watch(args: string[], env: NodeJS.ProcessEnv, hubPid?: number): Promise<Run> {
  const child = spawn(process.execPath, [notifyProgram, ...args], { env, stdio: 'ignore' });
  let peakMb = 0;
  const sampling = setInterval(() => {
    peakMb = Math.max(peakMb, residentMb(child.pid as number) + (hubPid ? residentMb(hubPid) : 0));
  }, 200);
  const ms = await timeMs(() => once(child, 'exit').finally(() => clearInterval(sampling)));
  if (child.exitCode !== 0) throw new Error(`notify ${args[0]} exited with ${child.exitCode}`);
  return { seconds: ms / 1000, peakMb };
}

export async function measure(): Promise<Row[]> {
  const [hub, server] = await Promise.all([spawnHub(), startPostgres()]);
  const file = join(hub.home, 'hub.backup');
  const bytes = randomBytes(fileMb * MB);
  const runs = new Map<string, Run[]>();
  const record = (work: string, run: Run) => runs.set(work, [...(runs.get(work) ?? []), run]);
  try {
    let heldMb = 0;
    for (const sizeMb of sizesMb) {
      for (; heldMb < sizeMb; heldMb += fileMb) {
        const id = mintId('file');
        await ok(hub.agent.call('PUT', `/api/files/${id}?name=a.bin`, bytes));
        await hub.send({ attachment: { name: 'a.bin', file: id } });
      }
      record(
        'Backup of an embedded hub (with the hub)',
        await watch(['backup', file], { NOTIFY_HOME: hub.home }, hub.pid()),
      );
      const home = createHome(true);
      const onServer = { NOTIFY_HOME: home, NOTIFY_DATABASE_URL: await createDatabase(server.url) };
      try {
        record('Restore into PostgreSQL', await watch(['restore', file], onServer));
        const moved = await spawnHub({ home, env: onServer });
        record(
          'Backup of a hub on PostgreSQL (with the hub)',
          await watch(['backup', file], onServer, moved.pid()).finally(moved.stop),
        );
        record('Restore into an embedded hub', await watch(['restore', file], { NOTIFY_HOME: home }));
      } finally {
        rmSync(home, { recursive: true });
      }
    }
  } finally {
    await Promise.all([hub.stop(), server.stop()]);
  }
  return [...runs].map(([work, both]) => {
    const [small, large] = both as [Run, Run];
    return {
      work: `${work}, 1 GB`,
      measured: `${large.seconds.toFixed(0)} s; peak ${large.peakMb.toFixed(0)} MB, and ${small.peakMb.toFixed(0)} MB at ${sizesMb[0]} MB`,
      target: `flat memory (≤ ${slackMb} MB more)`,
      met: large.peakMb <= small.peakMb + slackMb,
    };
  });
}

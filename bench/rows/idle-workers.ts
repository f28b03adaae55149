import { setTimeout as sleep } from 'node:timers/promises';
import { ok } from '../../test/support/api.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { startSidecarHere } from '../../test/support/sidecar-here.ts';
import { cpuMs, type Row } from '../row.ts';

const idleWorkers = 100;
/** Two of the polls that a sidecar holds, so that every worker is counted equally. */
const idleMs = 24_000;

/** The sidecars share this process, since only the hub's cost is measured. */
export async function measure(): Promise<Row[]> {
  const hub = await spawnHub();
  const sidecars: Awaited<ReturnType<typeof startSidecarHere>>[] = [];
  try {
    while (sidecars.length < idleWorkers) {
      const sidecar = await startSidecarHere();
      sidecars.push(sidecar);
      await ok(hub.admin.post('/api/workers', { name: `idle-${sidecars.length}`, ticket: sidecar.ticket }));
    }
    await sleep(2000);
    const before = cpuMs(Number(hub.pid()));
    await sleep(idleMs);
    const percent = ((cpuMs(Number(hub.pid())) - before) * 100) / idleMs;
    const { items } = await ok(hub.admin.get('/api/workers'));
    if (!items.every(({ online }: { online: boolean }) => online)) throw new Error('a worker went offline');
    return [
      {
        work: 'An idle hub with 100 workers',
        measured: `${percent.toFixed(1)}% of a core`,
        target: '< 2%',
        met: percent < 2,
      },
    ];
  } finally {
    await Promise.all([hub, ...sidecars].map((started) => started.stop()));
  }
}

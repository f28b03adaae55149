// PGlite has no checkpointer and no autovacuum. Without this its WAL, its recovery time and its dead rows grow for ever.
import { MB } from '../contract/limits.ts';
import type { Core } from '../hub.ts';
import { type Loop, startLoop } from '../loop.ts';
import { checkpoint, listTables, vacuum, walPosition } from '../store/queries/upkeep.ts';

const checkEveryMs = 1000;
const checkpointBytes = 32 * MB;
const quietMs = 5000;
/** Vacuuming blocks every query, so it waits for a quiet moment unless this much has been written without one. */
const vacuumBytes = { whenQuiet: 8 * MB, regardless: 256 * MB };

export function startEmbeddedUpkeep({ store, log }: Core): Loop {
  let checkpointedAt: number | undefined;
  let vacuumedAt: number | undefined;
  let tablesLeft: string[] = [];

  async function timed(work: string, run: Promise<void>): Promise<void> {
    const start = performance.now();
    await run;
    log.debug({ work, ms: Math.round(performance.now() - start) }, 'upkeep');
  }

  return startLoop(log, 'upkeep', async () => {
    const written = await walPosition(store.db);
    checkpointedAt ??= written;
    // What earlier runs of the hub left is not known, so half of the allowance counts as used.
    vacuumedAt ??= written - vacuumBytes.whenQuiet / 2;
    if (written - checkpointedAt >= checkpointBytes) {
      await timed('checkpoint', checkpoint(store.db));
      checkpointedAt = written;
    }
    const quiet = Date.now() - store.writer.lastCommitAt > quietMs;
    if (tablesLeft.length === 0 && written - vacuumedAt >= vacuumBytes[quiet ? 'whenQuiet' : 'regardless']) {
      tablesLeft = await listTables(store.db);
    }
    const table = tablesLeft.pop();
    if (!table) return checkEveryMs;
    await timed(`vacuum ${table}`, vacuum(store.db, table));
    vacuumedAt = await walPosition(store.db);
    return 50;
  });
}

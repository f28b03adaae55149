import type { Core } from '../hub.ts';
import { type Loop, startLoop } from '../loop.ts';
import { isDeletionPaused } from '../store/deletion-pause.ts';
import { deleteAbandoned } from '../store/queries/files.ts';
import type { Store } from '../store/store.ts';

const hourMs = 3_600_000;

/** A finished upload may sit in a draft over a weekend. One that never finished is of use to nobody. */
const keptMs = { unfinished: hourMs, unattached: 7 * 24 * hourMs };

/** Deletes one upload that no event or answer took up, and says whether there was one. */
export async function sweepUpload(store: Store, now: number): Promise<boolean> {
  if (isDeletionPaused(store)) return false;
  return deleteAbandoned(store.db, { unfinished: now - keptMs.unfinished, unattached: now - keptMs.unattached });
}

export function startAbandonedUploads({ store, log }: Core): Loop {
  return startLoop(log, 'abandoned-uploads', async () => ((await sweepUpload(store, Date.now())) ? 100 : hourMs));
}

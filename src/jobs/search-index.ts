import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Core } from '../hub.ts';
import { messageOf } from '../live/present.ts';
import { type Loop, startLoop } from '../loop.ts';
import { indexNextEvents, mergeNewWords } from '../store/queries/search.ts';

const stepEvents = 200;
const quietMs = 100;
/** While publishes keep coming, the index takes one step in this time, and catches up afterwards. */
const busyStepMs = 1000;

/** Resolves to whether events may be left to index. */
async function indexStep(core: Core): Promise<boolean> {
  const indexed = await indexNextEvents(
    core.store.db,
    (event) => {
      const { options = [], tags = [], host } = event.content;
      return [
        event.title,
        event.project,
        event.sessionTitle,
        host,
        event.code,
        ...options,
        ...tags,
        messageOf(core, event),
      ].join(' ');
    },
    stepEvents,
  );
  return indexed === stepEvents;
}

/** A search must find what was acknowledged before it. */
export async function catchUpSearchIndex(core: Core): Promise<void> {
  while (await indexStep(core)) await nextTurn();
  await mergeNewWords(core.store.db);
}

export function startSearchIndex(core: Core): Loop {
  const { store, log } = core;
  const loop = startLoop(log, 'search index', async () => {
    if (!(await indexStep(core))) return Number.POSITIVE_INFINITY;
    return Date.now() - store.writer.lastCommitAt < quietMs ? busyStepMs : 0;
  });
  store.signals.on('changed', () => loop.wake(busyStepMs));
  return loop;
}

/**
 * Keeps the store current. Each round reads the inbox, which shows that the hub is there and this browser still
 * paired, then follows the feed from the last change applied: as a stream, or by long polls where a stream gives
 * nothing. A hidden page holds no connection, since a browser allows only six to one HTTP/1 host.
 */

import { batch, effect, signal } from '@preact/signals';
import { type HubEvent, isOpen } from '../../src/contract/event.ts';
import type { Change, ChangePage, Inbox } from '../../src/contract/inbox.ts';
import { visible } from '../ui/visibility.ts';
import { api } from './api.ts';
import { online, paired } from './connection.ts';
import { applyInbox, fetchInbox, inboxReady, loadEvent, loadHistory, olderUnread, refreshInbox } from './inbox.ts';
import { currentAt, dropSnapshot, restoreSnapshot, saveSnapshot } from './snapshot.ts';
import { allEvents, allSessions, eventById, forgetAll, mergeEvents, mergeSessions } from './store.ts';
import { readStream } from './stream.ts';

const gatherMs = 30;
const hiddenRoundMs = 30_000;
const waitingRefreshMs = 15_000;
/** Off its VPN, a phone's requests hang and do not fail, so what it saved is shown without waiting for that. */
const savedStateAfterMs = 3000;
const detailsPatienceMs = 500;
const pollSeconds = 12;
/** A stream that failed once may only have met a restart, so it is tried again after this long. */
const pollingMs = 5 * 60_000;

/** The events of the latest batch that were stored after this page opened, each given once. */
export const arrivals = signal<readonly HubEvent[]>([]);

/** Counts the times that the store was filled afresh, after which a page reads its own data again. */
export const generation = signal(0);

let cursor: number | undefined;
let startedAtCursor = 0;
let round = new AbortController();
let gathered: Change[] = [];
const announced = new Set<string>();

function refresh(): void {
  if (online.peek() && paired.peek() && visible.peek()) refreshInbox().catch(() => {});
}

function markCurrent(): void {
  currentAt.value = new Date().toISOString();
}

function applyGathered(): void {
  const changes = gathered;
  gathered = [];
  if (!paired.peek()) return;
  const events = changes.flatMap((change) => ('event' in change ? change.event : []));
  const fresh = events.filter(({ id, seq }) => seq > startedAtCursor && !announced.has(id) && announced.add(id));
  batch(() => {
    mergeEvents(events);
    mergeSessions(changes.flatMap((change) => ('session' in change ? change.session : [])));
    markCurrent();
    if (fresh.length) arrivals.value = fresh;
  });
  // An agent starts to wait a moment after it has asked.
  if (fresh.some(isOpen) || olderUnread.peek()) soon(refresh);
  soon(saveSnapshot);
}

const due = new Set<() => void>();

/** Runs a job shortly, once however often it is asked for meanwhile. */
function soon(job: () => void): void {
  if (due.has(job)) return;
  due.add(job);
  setTimeout(() => {
    due.delete(job);
    job();
  }, 1500);
}

/** A burst is drawn in a few batches, not once for each frame of the feed. */
function gather(change: Change): void {
  if (cursor === undefined || change.change <= cursor) return;
  cursor = change.change;
  if (gathered.push(change) === 1) setTimeout(applyGathered, gatherMs);
}

/** Lists leave out a command or plan. Those at the top of home get a moment to come, or their cards would grow late. */
function loadFirstDetails({ needsYou }: Inbox): Promise<unknown> {
  const lacking = needsYou.slice(0, 4).filter(({ id, purpose }) => purpose && !eventById(id)?.detail);
  const loads = Promise.allSettled(lacking.map(({ id }) => loadEvent(id)));
  return Promise.race([loads, pause(detailsPatienceMs, round.signal)]);
}

async function fillStore(): Promise<number> {
  const slow = setTimeout(() => allEvents.peek().length || restoreSnapshot(), savedStateAfterMs);
  const inbox = await fetchInbox().finally(() => clearTimeout(slow));
  batch(() => {
    // Whatever is held is a saved snapshot, or from before the hub was restored.
    if (inboxReady.peek()) {
      forgetAll();
      generation.value++;
    }
    applyInbox(inbox);
  });
  // History is read after the cursor, so that nothing falls between the two.
  await Promise.all([loadHistory(), loadFirstDetails(inbox)]);
  applyInbox(inbox);
  inboxReady.value = true;
  announced.clear();
  startedAtCursor = inbox.cursor;
  return inbox.cursor;
}

/** Resolves to whether there were any changes. */
async function poll(seconds: number, stop: AbortSignal): Promise<boolean> {
  const path = `/api/changes?after=${cursor}&timeout=${seconds}`;
  const page = await api<ChangePage>('GET', path, undefined, { signal: stop });
  page.changes.forEach(gather);
  cursor = Math.max(cursor ?? 0, page.cursor);
  return page.changes.length > 0;
}

function pause(ms: number, stop: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    setTimeout(resolve, stop.aborted ? 0 : ms);
    stop.addEventListener('abort', () => resolve());
  });
}

async function runRound(stop: AbortSignal): Promise<void> {
  // A hub that is behind this page was restored from a backup.
  if (cursor === undefined || (await refreshInbox()).cursor < cursor) cursor = await fillStore();
  online.value = true;
  markCurrent();
  soon(saveSnapshot);
  if (!visible.peek()) {
    while (await poll(0, stop));
    return pause(hiddenRoundMs, stop);
  }
  if (await readStream(cursor, gather, stop)) {
    for (const until = Date.now() + pollingMs; Date.now() < until; ) await poll(pollSeconds, stop);
  }
  return pause(500, stop);
}

async function follow(): Promise<void> {
  for (let failures = 0; ; ) {
    round = new AbortController();
    const stop = round.signal;
    try {
      await (paired.peek() ? runRound(stop) : pause(hiddenRoundMs, stop));
      failures = 0;
    } catch (error) {
      if (error === stop.reason || !paired.peek()) continue;
      online.value = false;
      if (!inboxReady.peek()) restoreSnapshot();
      round = new AbortController();
      await pause(Math.min(10_000, 500 * 2 ** failures++), round.signal);
    }
  }
}

/** Ends the present round or pause, so that the next starts now. */
export function reconnect(): void {
  round.abort();
}

export function startFeed(): void {
  effect(() => {
    if (paired.value) return;
    cursor = undefined;
    inboxReady.value = false;
    forgetAll();
    dropSnapshot();
  });
  paired.subscribe(reconnect);
  visible.subscribe((shown) => {
    if (!shown && online.peek() && cursor !== undefined) saveSnapshot();
    reconnect();
  });
  // A request of the page's own has failed: the stream may be dead without knowing it.
  online.subscribe((up) => up || reconnect());
  addEventListener('online', reconnect);
  addEventListener('offline', reconnect);
  // Neither an agent that stops waiting nor a worker that goes offline is on the feed.
  setInterval(() => {
    if (allEvents.peek().some(isOpen) || allSessions.peek().some(({ worker }) => worker)) refresh();
  }, waitingRefreshMs);
  follow();
}

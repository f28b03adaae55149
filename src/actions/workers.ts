import { ApiError } from '../contract/errors.ts';
import type { Hello } from '../contract/schemas/worker-link.ts';
import type { Ticket } from '../contract/worker-ticket.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import { feedHead } from '../store/queries/feed.ts';
import { releaseSessions } from '../store/queries/sessions.ts';
import { markSeen } from '../store/queries/update-events.ts';
import { deleteWorker, listWorkers, readWorker, saveWorker, updateWorker } from '../store/queries/workers.ts';
import type { WorkerRow } from '../store/schema/workers.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';
import { raiseNotice } from './raise-notice.ts';
import { hashSecret, mintRowId } from './secrets.ts';

const setAsideKept = 50;

interface Found {
  name: string;
  ticket: Ticket;
  hello: Hello;
  baseUrl: string;
}

/** The id follows from the certificate, so a worker that is removed and added again still owns its events. */
function idFor({ fingerprint }: Ticket, others: WorkerRow[]): string {
  const id = `wrk_${hashSecret(fingerprint).slice(0, 16)}`;
  return others.some((other) => other.id === id) ? mintRowId('wrk_') : id;
}

/** Saves a sidecar that has just answered. A name that exists keeps its id, and with it its events. */
export function addWorker(
  store: Store,
  actor: Actor,
  { name, ticket, hello, baseUrl }: Found,
  now: number,
): Promise<{ id: string; created: boolean }> {
  return store.writer.write(async (tx) => {
    const all = await listWorkers(tx.db);
    const known = all.find((worker) => worker.name === name);
    const twin = all.find((worker) => worker.fingerprint === ticket.fingerprint);
    if (twin && twin !== known) {
      const advice = 'add it under that name to change its address, or remove that one first';
      throw new ApiError('conflict', `this sidecar is already the worker "${twin.name}": ${advice}`, { path: 'name' });
    }
    const id = known?.id ?? idFor(ticket, all);
    await saveWorker(tx, {
      id,
      name,
      ...ticket,
      baseUrl,
      addedAt: known?.addedAt ?? now,
      applied: twin?.applied ?? 0,
      cursor: known?.cursor ?? (await feedHead(tx.db)),
      online: true,
      lastSeenAt: now,
      queued: hello.queued,
      version: hello.version,
      compatible: true,
      problem: null,
      setAside: known?.setAside ?? [],
    });
    const action = known ? 'worker.change' : 'worker.add';
    await recordAudit(tx, actor, { at: now, action, subject: name, detail: ticket.address });
    return { id, created: !known };
  });
}

async function findWorker(tx: Tx, nameOrId: string): Promise<WorkerRow> {
  const worker = await readWorker(tx.db, nameOrId);
  if (worker) return worker;
  throw new ApiError('not_found', `no worker is named "${nameOrId}"; \`notify worker list\` shows the names`);
}

export function removeWorker(store: Store, actor: Actor, nameOrId: string, now: number): Promise<WorkerRow> {
  return store.writer.write(async (tx) => {
    const worker = await findWorker(tx, nameOrId);
    await deleteWorker(tx, worker.id);
    await releaseSessions(tx, worker.id);
    await recordAudit(tx, actor, { at: now, action: 'worker.remove', subject: worker.name });
    return worker;
  });
}

/** `items` are oldest first. One that was collected twice is listed once. */
export function setAside(store: Store, id: string, items: WorkerRow['setAside']): Promise<void> {
  return store.writer.write(async (tx) => {
    const earlier = (await readWorker(tx.db, id))?.setAside ?? [];
    const fresh = items.filter(({ seq }) => !earlier.some((item) => item.seq === seq)).reverse();
    await updateWorker(tx, id, { setAside: [...fresh, ...earlier].slice(0, setAsideKept) });
  });
}

/** Returns the worker's id. */
export function dismissSetAside(store: Store, nameOrId: string): Promise<string> {
  return store.writer.write(async (tx) => {
    const { id } = await findWorker(tx, nameOrId);
    await updateWorker(tx, id, { setAside: [] });
    return id;
  });
}

/** Once for each outage. */
export function warnOfOutage(store: Store, id: string, now: number): Promise<void> {
  return store.writer.write(async (tx) => {
    const worker = await readWorker(tx.db, id);
    if (!worker || worker.warningId) return;
    const raised = await raiseNotice(tx, { code: 'worker.offline', params: { name: worker.name }, type: 'warn' }, now);
    await updateWorker(tx, id, { warningId: raised?.event.id });
  });
}

export function endOutage(store: Store, id: string, warningId: string, now: number): Promise<void> {
  return store.writer.write(async (tx) => {
    await markSeen(tx, [warningId], now);
    await updateWorker(tx, id, { warningId: null });
  });
}

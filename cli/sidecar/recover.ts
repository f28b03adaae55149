import { damageRoute } from '../../src/contract/schemas/worker-link.ts';
import { Journal } from './journal.ts';
import { Ledger } from './ledger.ts';
import type { OutboxFolder } from './outbox-folder.ts';
import { decodeJournal } from './records.ts';

/**
 * Reads an outbox as its last run left it. Before the journal is rewritten without them, unreadable bytes are set
 * aside, and the hub is told of any damage.
 */
export function recover(
  folder: OutboxFolder,
  now: number,
  report: (text: string) => void,
): { ledger: Ledger; journal: Journal } {
  const stored = folder.readJournal();
  const { records, damaged, torn } = decodeJournal(stored);
  const ledger = new Ledger();
  for (const record of records) ledger.apply(record);

  if (torn) {
    const path = folder.putAside(`${now}.torn`, torn);
    report(`the outbox's last write was cut off before it was acknowledged. What there was of it is in ${path}`);
  }
  for (const blob of folder.strayBlobs(new Set([...ledger.items.values()].map(({ file }) => file?.blob)))) {
    if (damaged.length) folder.putBlobAside(blob);
    else folder.dropBlob(blob);
  }
  if (damaged.length) {
    const path = folder.putAside(`${now}.damaged`, Buffer.concat(damaged.flatMap((line) => [line, Buffer.from('\n')])));
    const reason = `${damaged.length} of the outbox's records could not be read, so a request may be lost. They are kept in ${path}`;
    report(reason);
    // The lost record may be the one that noted a hand-over.
    ledger.apply({ type: 'handed', seq: ledger.lastSeq });
    ledger.apply(ledger.nextItem({ route: damageRoute, id: '', body: JSON.stringify({ reason }) }, now));
  }

  ledger.prune(now);
  return { ledger, journal: new Journal(folder.journal, ledger.snapshot(), stored.length - (torn?.length ?? 0)) };
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AuditEntry } from '../../src/contract/access.ts';
import { api } from '../data/api.ts';
import { linesOf } from '../data/event-rules.ts';
import { eventById } from '../data/store.ts';
import { useRemote } from '../data/use-remote.ts';
import { Button } from '../ui/button.tsx';
import { Clock } from '../ui/time.tsx';
import { Pending } from './pending.tsx';

interface AuditPage {
  items: AuditEntry[];
  next: string | null;
}

const verbs: Record<string, string> = {
  'destination.add': 'Added the channel',
  'destination.change': 'Changed the route to',
  'destination.remove': 'Removed the route to',
  'destination.subscribe': 'Turned push on for',
  'device.code': 'Made',
  'device.pair': 'Paired',
  'device.revoke': 'Revoked the device',
  'event.answer': 'Answered',
  'event.decline': 'Declined',
  'event.extend': 'Extended',
  'event.snooze': 'Snoozed',
  'settings.change': 'Changed settings:',
  'token.create': 'Made the token',
  'token.revoke': 'Revoked the token',
  'worker.add': 'Added the worker',
  'worker.change': 'Changed the address of',
  'worker.remove': 'Removed the worker',
};

/** A change of settings is recorded as its JSON. */
function plain(detail: string): string {
  if (!detail.startsWith('{"')) return detail;
  return detail.slice(1, -1).replaceAll('":', ': ').replaceAll(',"', ', ').replaceAll('"', '');
}

function Entry({ entry: { at, action, actor, subject, detail } }: { entry: AuditEntry }): VNode {
  const event = eventById(subject);
  return (
    <li class="setting-item">
      {verbs[action] ?? action}{' '}
      {action.startsWith('event.') ? (
        <a href={`?event=${subject}`}>{event ? linesOf(event).headline : subject}</a>
      ) : (
        <strong>{subject}</strong>
      )}
      {detail && <div class="small">{action.startsWith('event.') ? detail : plain(detail)}</div>}
      <div class="muted small">
        {actor} · <Clock at={at} />
      </div>
    </li>
  );
}

export function Audit(): VNode {
  const newest = useRemote<AuditPage>('/api/audit');
  // Once older pages are joined on, a fresh first page would leave a gap before them.
  const [joined, setJoined] = useState<AuditPage>();
  const page = joined ?? newest.value;
  if (!page) return <Pending remote={newest} />;

  async function showOlder({ items, next }: AuditPage): Promise<void> {
    const older = await api<AuditPage>('GET', `/api/audit?before=${next}`);
    setJoined({ items: [...items, ...older.items], next: older.next });
  }

  return (
    <div class="stack">
      <ul class="list card">
        {page.items.map((entry) => (
          <Entry key={entry.id} entry={entry} />
        ))}
      </ul>
      {page.next && (
        <Button needsHub variant="quiet" onClick={() => showOlder(page)}>
          Show older
        </Button>
      )}
    </div>
  );
}

import { Server } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Worker } from '../../src/contract/workers.ts';
import { api } from '../data/api.ts';
import { useRemote } from '../data/use-remote.ts';
import { Button } from '../ui/button.tsx';
import { CopyBlock } from '../ui/copy.tsx';
import { Field } from '../ui/fields.tsx';
import { HubText } from '../ui/hub-text.tsx';
import { Empty, Notice } from '../ui/notice.tsx';
import { Ago } from '../ui/time.tsx';
import { FormSheet } from './form-sheet.tsx';
import { Pending } from './pending.tsx';
import { AddButton, Item, RemoveButton } from './rows.tsx';

const refreshMs = 3000;

interface WorkerProps {
  worker: Worker;
  onChange: () => Promise<void>;
}

function SetAside({ worker, onChange }: WorkerProps): VNode {
  return (
    <Notice tone="accent">
      <div class="stack">
        <strong>Set aside, and not delivered</strong>
        <ul class="list stack small">
          {worker.setAside.map(({ at, what, reason }) => (
            <li key={at + what}>
              {what}, <Ago at={at} />: {reason}
            </li>
          ))}
        </ul>
        <div>
          <Button small needsHub onClick={() => api('DELETE', `/api/workers/${worker.id}/set-aside`).then(onChange)}>
            Dismiss
          </Button>
        </div>
      </div>
    </Notice>
  );
}

function WorkerItem({ worker, onChange }: WorkerProps): VNode {
  const { id, name, address, online, queued, problem, warning } = worker;
  return (
    <Item
      name={name}
      tags={[
        online ? { tone: 'success', word: 'Online' } : { tone: 'danger', word: 'Offline' },
        !worker.compatible && { tone: 'accent', word: 'Needs an upgrade' },
      ]}
      about={
        <>
          {!online && (
            <>
              Last seen <Ago at={worker.lastSeenAt} /> ·{' '}
            </>
          )}
          {queued} queued · {address} · version {worker.version}
        </>
      }
      actions={
        <RemoveButton verb="Remove" name={name} path={`/api/workers/${id}`} onDone={onChange}>
          The hub stops collecting from it at once, and its agents get no more answers. To change its address, add it
          again under the same name instead.
        </RemoveButton>
      }
    >
      {problem && (
        <Notice tone="accent">
          <HubText text={problem} />
        </Notice>
      )}
      {warning && (
        <Notice>
          <HubText text={warning} />
        </Notice>
      )}
      {worker.setAside.length > 0 && <SetAside worker={worker} onChange={onChange} />}
    </Item>
  );
}

export function Workers(): VNode {
  const workers = useRemote<{ items: Worker[] }>('/api/workers', refreshMs);
  const [adding, setAdding] = useState(false);
  if (!workers.value) return <Pending remote={workers} />;
  const { items } = workers.value;
  return (
    <div class="stack">
      {items.length === 0 ? (
        <div class="card">
          <Empty icon={Server} title="No workers">
            A worker is another machine whose agents leave messages in an outbox, which the hub collects.
          </Empty>
        </div>
      ) : (
        <ul class="list card">
          {items.map((worker) => (
            <WorkerItem key={worker.id} worker={worker} onChange={workers.reload} />
          ))}
        </ul>
      )}
      <AddButton label="Add a worker" onClick={() => setAdding(true)} />
      {adding && (
        <FormSheet
          title="Add a worker"
          action="Connect"
          onSubmit={(values) => api('POST', '/api/workers', values).then(workers.reload)}
          onClose={() => setAdding(false)}
        >
          <p>Run this on the worker, which the hub must be able to reach. It prints a ticket.</p>
          <CopyBlock text="notify sidecar --host 0.0.0.0" what="the command" />
          <Field label="Name">
            <input class="input" name="name" required autocapitalize="none" autocomplete="off" />
          </Field>
          <Field label="Ticket">
            <textarea class="input" name="ticket" required rows={3} autocapitalize="none" spellcheck={false} />
          </Field>
        </FormSheet>
      )}
    </div>
  );
}

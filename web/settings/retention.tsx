import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatBytes } from '../../src/contract/limits.ts';
import { type RetentionSettings, retentionRanges, type StorageUse } from '../../src/contract/retention.ts';
import { api } from '../data/api.ts';
import { useRemote } from '../data/use-remote.ts';
import { Button } from '../ui/button.tsx';
import { flash, flashError } from '../ui/flash.tsx';
import { Clock } from '../ui/time.tsx';
import { FormSheet } from './form-sheet.tsx';
import { Pending } from './pending.tsx';
import { Controls } from './rows.tsx';

const path = '/api/settings/retention';

const fields = [
  ['readDays', 'Days to keep read history'],
  ['maxEvents', 'Most events'],
  ['maxMegabytes', 'Most megabytes, with files'],
] as const;

function Use(): VNode | null {
  const use = useRemote<StorageUse>('/api/storage', 10_000).value;
  if (!use) return null;
  return (
    <p class="card">
      The hub holds <strong>{use.events.toLocaleString()}</strong> {use.events === 1 ? 'event' : 'events'} in{' '}
      <strong>{formatBytes(use.bytes)}</strong>.
      {use.oldestAt && (
        <>
          {' '}
          The oldest is from <Clock at={use.oldestAt} />.
        </>
      )}
    </p>
  );
}

export function Retention(): VNode {
  const retention = useRemote<RetentionSettings>(path);
  const [typed, setTyped] = useState<Partial<Record<keyof RetentionSettings, string>>>({});
  const [confirming, setConfirming] = useState(false);
  const saved = retention.value;
  if (!saved) return <Pending remote={retention} />;
  const changed = fields.map(([key]) => key).filter((key) => Number(typed[key] ?? saved[key]) !== saved[key]);
  const lowers = changed.some((key) => Number(typed[key]) < saved[key]);

  async function save(): Promise<void> {
    retention.show(await api('PATCH', path, Object.fromEntries(changed.map((key) => [key, Number(typed[key])]))));
    setTyped({});
    flash('Saved');
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (lowers) setConfirming(true);
    else save().catch(flashError);
  }

  return (
    <div class="stack">
      <Use />
      <form class="stack" onSubmit={submit}>
        <Controls>
          {fields.map(([key, label]) => (
            <label key={key} class="choice-row">
              <span class="grow">{label}</span>
              <input
                class="input"
                type="number"
                inputMode="numeric"
                required
                {...retentionRanges[key]}
                value={typed[key] ?? saved[key]}
                onInput={(event) => setTyped({ ...typed, [key]: event.currentTarget.value })}
              />
            </label>
          ))}
        </Controls>
        <p class="setting-note">
          Past a limit, read history goes first. A pending decision is never deleted, nor an answer under 30 days old
          that its agent has not collected.
        </p>
        <Button needsHub type="submit" variant="primary" class="setting-add" disabled={changed.length === 0}>
          Save
        </Button>
      </form>
      {confirming && (
        <FormSheet
          danger
          title="Lower the limit?"
          action="Save and delete"
          onSubmit={save}
          onClose={() => setConfirming(false)}
        >
          <p>History past the new limit is deleted at once, with its files. Only a backup can bring it back.</p>
        </FormSheet>
      )}
    </div>
  );
}

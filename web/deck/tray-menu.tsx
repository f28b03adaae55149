import type { Signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { online } from '../data/connection.ts';
import { isClearable } from '../data/event-rules.ts';
import { historyEnd, needingYou } from '../data/inbox.ts';
import { Button } from '../ui/button.tsx';
import { clearHistory, clearWithUndo, trayActivity } from './clearing.ts';
import { collapseAfterMs, collapseChoicesMs, undoChoicesMs, undoWindowMs } from './preferences.ts';

interface DelayProps<Value> {
  label: string;
  setting: Signal<Value>;
  choices: readonly Value[];
}

function Delay<Value extends number | 'never'>({ label, setting, choices }: DelayProps<Value>): VNode {
  return (
    <label class="row tray-setting">
      <span class="grow">{label}</span>
      <select
        class="input"
        value={setting.value}
        onChange={(event) => {
          setting.value = choices[event.currentTarget.selectedIndex] ?? setting.value;
        }}
      >
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {typeof choice === 'number' ? `${choice / 1000} seconds` : 'Never'}
          </option>
        ))}
      </select>
    </label>
  );
}

export function TrayMenu({ onDone }: { onDone: () => void }): VNode {
  const [confirming, setConfirming] = useState(false);
  const clearable = trayActivity.value.filter(isClearable);
  // The hub also clears the history that is not loaded here.
  const more = historyEnd.value.next ? '+' : '';
  const informational = `${clearable.length}${more}`;
  const read = clearable.filter((event) => event.seenAt).length;

  function clearInformational(): void {
    clearWithUndo({}, `Cleared ${informational}`);
    onDone();
  }

  return (
    <div class="tray-menu">
      {!online.value && <p class="muted small">Offline</p>}
      <Button needsHub variant="quiet" disabled={!clearable.length && !more} onClick={clearInformational}>
        Clear informational ({informational})
      </Button>
      <hr />
      {confirming ? (
        <div class="stack tray-confirm" role="alert">
          <p>
            Clear {read}
            {more} read {read === 1 && !more ? 'notification' : 'notifications'}? This can’t be undone.{' '}
            {needingYou.value.length > 0 && `${needingYou.value.length} awaiting you will be kept.`}
          </p>
          <div class="row">
            <Button needsHub variant="danger" onClick={() => clearHistory().then(onDone)}>
              Clear history
            </Button>
            <Button onClick={() => setConfirming(false)}>Cancel</Button>
          </div>
        </div>
      ) : (
        <Button needsHub variant="quiet" disabled={!read && !more} onClick={() => setConfirming(true)}>
          Clear history…
        </Button>
      )}
      <hr />
      <Delay label="Time to undo" setting={undoWindowMs} choices={undoChoicesMs} />
      <Delay label="Shrink a phone’s toast after" setting={collapseAfterMs} choices={collapseChoicesMs} />
    </div>
  );
}

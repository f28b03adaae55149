import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import { coarseNow } from '../data/clock.ts';
import { declineEvent, extendEvent, snoozeEvent } from '../data/decisions.ts';
import { isSnoozed } from '../data/event-rules.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/fields.tsx';
import { flash } from '../ui/flash.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { Countdown } from '../ui/time.tsx';

const spans = { '10 min': 600, '1 hour': 3600, '8 hours': 8 * 3600 };

interface SpansProps {
  verb: string;
  onChoose: (seconds: number, words: string) => Promise<unknown>;
}

function Spans({ verb, onChoose }: SpansProps): VNode {
  return (
    <div class="choices" data-one-line>
      {Object.entries(spans).map(([words, seconds]) => (
        <Button key={words} needsHub aria-label={`${verb} ${words}`} onClick={() => onChoose(seconds, words)}>
          {words}
        </Button>
      ))}
    </div>
  );
}

/** What can be done with a decision other than answering it. */
export function LaterSheet({ event, onClose }: { event: HubEvent; onClose: () => void }): VNode {
  const { id, expiresAt } = event;
  const [reason, setReason] = useState('');

  async function snooze(seconds: number, words: string): Promise<void> {
    await snoozeEvent(id, seconds);
    onClose();
    flash(`Snoozed for ${words}`);
  }

  return (
    <Sheet title="Not now" onClose={onClose}>
      <div class="field">
        <span class="field-label">Snooze</span>
        <Spans verb="Snooze for" onChoose={snooze} />
        {isSnoozed(event, coarseNow.value) && (
          <Button needsHub onClick={() => snoozeEvent(id, 0).then(onClose)}>
            End the snooze
          </Button>
        )}
        <span class="muted small">
          It moves to the end of the list, and is pushed again then.
          {expiresAt && ' A deadline that would come first moves too.'}
        </span>
      </div>
      {expiresAt && (
        <div class="field">
          <span class="row">
            <span class="field-label grow">Extend the deadline</span>
            <Countdown until={expiresAt} />
          </span>
          <Spans verb="Extend by" onChoose={(seconds) => extendEvent(id, seconds)} />
        </div>
      )}
      <Field label="Decline" hint="The agent is told that you will not answer.">
        <input
          class="input"
          placeholder="Reason (optional)"
          value={reason}
          onInput={(input) => setReason(input.currentTarget.value)}
        />
      </Field>
      <Button needsHub variant="danger" onClick={() => declineEvent(id, reason.trim() || undefined)}>
        Decline
      </Button>
    </Sheet>
  );
}

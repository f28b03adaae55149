import { Check, ChevronRight, Clock3, Minus, X } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import { Clock } from '../ui/time.tsx';
import { type ReceiptStep, receiptSteps, receiptSummary } from './receipt-words.ts';

const looks = {
  done: { icon: Check, tone: 'success' },
  waiting: { icon: Clock3, tone: 'neutral' },
  failed: { icon: X, tone: 'danger' },
  skipped: { icon: Minus, tone: 'neutral' },
};

function Step({ step }: { step: ReceiptStep }): VNode {
  const { icon: Icon, tone } = looks[step.status];
  return (
    <li data-tone={tone}>
      <Icon size={14} />
      <span class="grow">
        {step.text}
        {step.reason && <div class="muted">{step.reason}</div>}
        {step.dueAt && (
          <div class="muted">
            Next try at <Clock at={step.dueAt} />
          </div>
        )}
      </span>
      <span class="muted">{step.at && <Clock at={step.at} />}</span>
    </li>
  );
}

export function Receipt({ event }: { event: HubEvent }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class="receipt small" onToggle={(toggle) => setOpen(toggle.currentTarget.open)}>
      <summary class="row muted">
        <ChevronRight size={14} />
        <span class="visually-hidden">Receipt: </span>
        {receiptSummary(event)}
      </summary>
      {open && (
        <ol class="list">
          {receiptSteps(event).map((step, index) => (
            <Step key={index} step={step} />
          ))}
        </ol>
      )}
    </details>
  );
}

import { ArrowUp } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AnswerRequest, HubEvent } from '../../src/contract/event.ts';
import { online } from '../data/connection.ts';
import { answerEvent } from '../data/decisions.ts';
import { Button } from '../ui/button.tsx';
import { flashError } from '../ui/flash.tsx';
import { useDraft } from './draft.ts';

interface AnswerControlsProps {
  event: HubEvent;
  /** While what is being approved has not loaded. */
  disabled?: boolean;
  /** Called at the tap, before the hub replies. */
  onAnswer?: () => void;
}

/** Labels share a line when each fits its share of a narrow phone. */
function fitOneLine(options: readonly string[]): boolean {
  return options.every((label) => label.length * options.length <= 30);
}

/** The buttons of an ask or a send, and the field for free text or a reason. */
export function AnswerControls({ event, disabled, onAnswer }: AnswerControlsProps): VNode {
  const { id, options = [], other, reasonFor } = event;
  const [draft, setDraft] = useDraft(id);
  const [explaining, setExplaining] = useState(draft !== '');
  const [sending, setSending] = useState<number | 'text'>();
  const text = draft.trim();
  const reasonLabel = reasonFor === undefined ? undefined : options[reasonFor];
  const abandoned = event.kind === 'send' && event.receipt.waiting === false;
  const locked = disabled || abandoned;

  function send(control: number | 'text', answer: AnswerRequest): void {
    if (sending !== undefined) return;
    setSending(control);
    onAnswer?.();
    answerEvent(id, answer)
      // Text that a tap on a choice left behind is kept, and the outcome says that it was not sent.
      .then(() => answer.text && setDraft(''), flashError)
      .finally(() => setSending(undefined));
  }

  function submit(typed: Event): void {
    typed.preventDefault();
    if (text && !locked && online.value) send('text', other ? { text } : { choice: reasonFor, text });
  }

  return (
    <div class="answer-controls">
      {options.length > 0 && (
        <div class="choices" data-one-line={fitOneLine(options) || undefined}>
          {options.map((label, choice) => (
            <Button
              key={label}
              needsHub
              variant={choice === 0 && event.kind === 'ask' ? 'primary' : undefined}
              disabled={locked}
              busy={sending === choice}
              onClick={() => send(choice, choice === reasonFor && text ? { choice, text } : { choice })}
            >
              {label}
            </Button>
          ))}
        </div>
      )}
      {reasonLabel && !other && !explaining && (
        <Button variant="quiet" small onClick={() => setExplaining(true)}>
          {reasonLabel} with a reason…
        </Button>
      )}
      {(other || (reasonLabel && explaining)) && (
        <form class="reply" onSubmit={submit}>
          <textarea
            class="input"
            rows={1}
            ref={(field) => {
              // A field that was asked for takes the focus once; a restored draft does not.
              if (field && !other && !draft && !field.dataset.shown) field.focus();
              if (field) field.dataset.shown = 'true';
            }}
            aria-label={other ? 'Your answer' : 'Reason'}
            placeholder={other ? (options.length ? 'Something else…' : 'Your answer…') : 'Tell the agent why…'}
            value={draft}
            onInput={(input) => setDraft(input.currentTarget.value)}
            onKeyDown={(key) => key.key === 'Enter' && (key.metaKey || key.ctrlKey) && submit(key)}
          />
          <Button
            type="submit"
            class="icon"
            needsHub
            variant={text ? 'primary' : undefined}
            icon={ArrowUp}
            aria-label={other ? 'Send' : `${reasonLabel} with this reason`}
            disabled={locked || !text}
            busy={sending === 'text'}
          />
        </form>
      )}
    </div>
  );
}

import { CircleAlert } from 'lucide-preact';
import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { InputField } from '../../src/contract/form.ts';
import { isLeftEmpty } from '../../src/contract/form-answers.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { plainText } from '../markdown/read-markdown.ts';
import { lazy } from '../ui/lazy.tsx';
import { ChoiceControl } from './choice-controls.tsx';
import type { ControlProps } from './control.ts';
import type { Draft, Slot } from './draft.ts';
import { entryProblem, valueOfEntry } from './entry.ts';
import { DateControl, NumberControl, SliderControl, TextControl } from './typed-controls.tsx';

// The table of file types is as large as the rest of the form.
const FileControl = lazy(
  async () => (await import('./file-control.tsx')).FileControl,
  () => <div class="form-drop" />,
);

function Control({ slot, aria, draft }: ControlProps<InputField> & { draft: Draft }): VNode | null {
  const { field } = slot;
  switch (field.type) {
    case 'text':
    case 'textarea':
      return <TextControl slot={{ ...slot, field }} aria={aria} />;
    case 'number':
      return <NumberControl slot={{ ...slot, field }} aria={aria} />;
    case 'slider':
      return <SliderControl slot={{ ...slot, field }} aria={aria} />;
    case 'date':
      return <DateControl slot={{ ...slot, field }} aria={aria} />;
    case 'file':
      return <FileControl slot={{ ...slot, field }} aria={aria} draft={draft} />;
    case 'checkbox':
      return (
        <input
          {...aria}
          type="checkbox"
          name={field.key}
          checked={slot.entry.value.checked ?? false}
          onChange={(event) => slot.change({ checked: event.currentTarget.checked })}
        />
      );
    default:
      return <ChoiceControl slot={{ ...slot, field }} aria={aria} />;
  }
}

export function labelOf(field: InputField): string {
  return field.label?.trim() || field.key;
}

export function focusQuestion(question: Element | null | undefined): void {
  const pick = (selector: string): HTMLElement | null | undefined => question?.querySelector<HTMLElement>(selector);
  (pick('.form-other') ?? pick('input:checked') ?? pick('input, select, textarea'))?.focus({ preventScroll: true });
  question?.scrollIntoView({ block: 'center' });
}

/** These controls have no way of their own back to empty. */
const clearable = ['radio', 'select', 'slider', 'date'];

export function Question({ slot, draft, id }: { slot: Slot; draft: Draft; id: string }): VNode {
  const { field } = slot;
  const entry = slot.entry.value;
  const problem = slot.problem.value;
  const isFilled = entry.other || !isLeftEmpty(field, valueOfEntry(field, entry));

  // A problem appears on leaving the field or submitting, never mid-word, and goes as soon as it is mended.
  useLayoutEffect(() => {
    if (slot.problem.peek()) slot.problem.value = entryProblem(field, entry);
  }, [entry]);

  function leave(event: FocusEvent): void {
    if (field.type === 'number' && isFilled && event.target instanceof HTMLInputElement) {
      slot.problem.value = entryProblem(field, slot.entry.peek());
    }
  }

  function clear(event: Event): void {
    slot.change({ text: '', amount: undefined, chosen: [], other: false });
    (event.currentTarget as HTMLElement).closest('.form-question')?.querySelector<HTMLElement>('.form-label')?.focus();
  }

  const aria = {
    id,
    'aria-labelledby': `${id}-label`,
    'aria-describedby': [field.help && `${id}-help`, problem && `${id}-problem`].filter(Boolean).join(' ') || undefined,
    'aria-invalid': problem ? true : undefined,
  } as const;
  const control = <Control slot={slot} aria={aria} draft={draft} />;
  const label = (
    <span id={`${id}-label`}>
      <Markdown text={labelOf(field)} use="label" />
    </span>
  );
  const help = field.help && (
    <div id={`${id}-help`} class="form-help muted">
      <Markdown text={field.help} use="label" />
    </div>
  );

  return (
    <div class="form-question" data-invalid={aria['aria-invalid']} onFocusOut={leave}>
      {field.type === 'checkbox' ? (
        <div class="form-options">
          <label class="form-option" for={id} data-checked={entry.checked || undefined}>
            {control}
            <span class="grow">
              {label}
              {help}
            </span>
          </label>
        </div>
      ) : (
        <>
          <div class="form-label" tabIndex={-1}>
            <label for={id} class="field-label grow">
              {label}
            </label>
            {field.required && <span class="form-required small">Required</span>}
          </div>
          {help}
          {control}
          {!field.required && isFilled && clearable.includes(field.type) && (
            <button
              type="button"
              class="form-clear small"
              aria-label={`Clear ${plainText(labelOf(field))}`}
              onClick={clear}
            >
              Clear
            </button>
          )}
        </>
      )}
      {problem && (
        <p id={`${id}-problem`} class="form-problem">
          <CircleAlert size={15} /> This {problem}.
        </p>
      )}
    </div>
  );
}

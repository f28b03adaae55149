import { Diff } from 'lucide-preact';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type DateField, type NumberField, rangeOf, type TextField } from '../../src/contract/form.ts';
import { countChars } from '../../src/contract/limits.ts';
import { IconButton } from '../ui/button.tsx';
import type { ControlProps } from './control.ts';
import { writeNumber } from './read-number.ts';

/** What the three kinds of typed input share. */
function inputProps({ slot, aria }: ControlProps<TextField | NumberField | DateField>) {
  return {
    ...aria,
    class: 'input',
    name: slot.field.key,
    value: slot.entry.value.text ?? '',
    placeholder: slot.field.placeholder,
    'aria-required': slot.field.required,
    autocomplete: 'off',
    onInput: (event: Event) => slot.change({ text: (event.currentTarget as HTMLInputElement).value }),
  };
}

function GrowingTextarea(props: ControlProps<TextField>): VNode {
  const area = useRef<HTMLTextAreaElement>(null);
  const attributes = inputProps(props);
  // For browsers without `field-sizing`.
  useLayoutEffect(() => {
    const element = area.current;
    if (!element || !attributes.value || element.scrollHeight <= element.clientHeight) return;
    if (!CSS.supports('field-sizing', 'content')) element.style.height = `${element.scrollHeight + 2}px`;
  }, [attributes.value]);
  return <textarea {...attributes} ref={area} rows={3} dir="auto" />;
}

export function TextControl(props: ControlProps<TextField>): VNode {
  const { field, entry } = props.slot;
  return (
    <>
      {field.type === 'text' ? (
        <input {...inputProps(props)} type="text" dir="auto" enterkeyhint="next" />
      ) : (
        <GrowingTextarea {...props} />
      )}
      {field.max !== undefined && (
        <span class="form-count muted small">
          {countChars(entry.value.text ?? '')} / {field.max}
        </span>
      )}
    </>
  );
}

function rangeInWords({ min, max }: NumberField): string | undefined {
  if (min === undefined) return max === undefined ? undefined : `At most ${writeNumber(max)}`;
  return max === undefined ? `At least ${writeNumber(min)}` : `${writeNumber(min)} to ${writeNumber(max)}`;
}

/** `type="number"` would drop a decimal comma silently in some regions. */
export function NumberControl(props: ControlProps<NumberField>): VNode {
  const { field, change } = props.slot;
  const attributes = inputProps(props);
  const flipSign = (): void =>
    change({ text: attributes.value.startsWith('-') ? attributes.value.slice(1) : `-${attributes.value}` });
  return (
    <div class="row form-short">
      <input
        {...attributes}
        type="text"
        inputmode="decimal"
        enterkeyhint="next"
        placeholder={field.placeholder ?? rangeInWords(field)}
      />
      {/* An iPhone's decimal keypad has no minus. */}
      {(field.min ?? -1) < 0 && <IconButton class="form-sign" label="Change sign" icon={Diff} onClick={flipSign} />}
    </div>
  );
}

/** Stands for a half-typed date, which the browser reports as no date at all. */
const incomplete = '…';

export function DateControl(props: ControlProps<DateField>): VNode {
  const { field, entry, change } = props.slot;
  const attributes = inputProps(props);
  function read(event: Event): void {
    const { value, validity } = event.currentTarget as HTMLInputElement;
    const text = validity.badInput ? incomplete : value;
    if (text !== (entry.peek().text ?? '')) change({ text });
  }
  return (
    <div class="form-short">
      <input
        {...attributes}
        type="date"
        value={attributes.value === incomplete ? '' : attributes.value}
        min={field.min}
        max={field.max ?? '9999-12-31'}
        onInput={read}
        onKeyUp={read}
      />
    </div>
  );
}

export function SliderControl({ slot, aria }: ControlProps<NumberField>): VNode {
  const { min = 0, max = 100, step } = rangeOf(slot.field);
  const { amount } = slot.entry.value;
  const take = (event: Event): void => slot.change({ amount: (event.currentTarget as HTMLInputElement).valueAsNumber });
  return (
    <div class="form-slider" data-unset={amount === undefined || undefined}>
      <input
        {...aria}
        type="range"
        name={slot.field.key}
        min={min}
        max={max}
        step={step}
        value={amount ?? min}
        aria-valuetext={amount === undefined ? 'Not set' : undefined}
        style={{ '--filled': ((amount ?? min) - min) / (max - min) }}
        onInput={take}
        // Choosing the minimum moves nothing, so no input event comes.
        onPointerUp={take}
        onKeyUp={(event) => /^(?:Arrow|Home| )/.test(event.key) && take(event)}
      />
      <span class="form-amount" aria-hidden="true">
        {amount === undefined ? '–' : writeNumber(amount)}
      </span>
      <span class="form-ends muted small" aria-hidden="true">
        <span>{writeNumber(min)}</span>
        <span>{writeNumber(max)}</span>
      </span>
    </div>
  );
}

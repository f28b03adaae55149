import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { type ChoiceField, type FieldOption, offersOther, optionLabel, optionValue } from '../../src/contract/form.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { isPlain, plainText } from '../markdown/read-markdown.ts';
import { Button } from '../ui/button.tsx';
import type { ControlProps } from './control.ts';

type Props = ControlProps<ChoiceField>;

/** A longer list gets a filter, and starts folded. */
const longList = 15;
const foldedRows = 8;

function descriptionOf(option: FieldOption): string | undefined {
  return typeof option === 'string' ? undefined : option.description;
}

function OtherInput({ slot }: Props): VNode {
  return (
    <input
      class="input form-other"
      type="text"
      dir="auto"
      aria-label="Your own answer"
      placeholder={(slot.field.type !== 'select' && slot.field.placeholder) || 'Your own answer'}
      autocomplete="off"
      enterkeyhint="next"
      value={slot.entry.value.text ?? ''}
      onInput={(event) => slot.change({ text: event.currentTarget.value })}
    />
  );
}

interface RowProps {
  type: 'radio' | 'checkbox';
  name: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  onPointerUp?: () => void;
  children: ComponentChildren;
}

function Row({ type, name, checked, onChange, onPointerUp, children }: RowProps): VNode {
  const input = { name, checked, onChange: (event: Event) => onChange((event.target as HTMLInputElement).checked) };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is the control
    <label class="form-option" data-checked={checked || undefined} onPointerUp={onPointerUp}>
      {type === 'radio' ? <input type="radio" {...input} /> : <input type="checkbox" {...input} />}
      <span class="grow">{children}</span>
    </label>
  );
}

function OptionList(props: Props): VNode {
  const { field, entry, change } = props.slot;
  const { chosen = [], other = false } = entry.value;
  const [filter, setFilter] = useState('');
  const [unfolded, setUnfolded] = useState(field.options.length <= longList);
  const list = useRef<HTMLDivElement>(null);
  const byPointer = useRef(false);
  const several = field.type === 'multiselect';
  const row = { type: several ? 'checkbox' : 'radio', name: props.aria.id } as const;

  const picked = new Set(chosen);
  const wanted = filter.trim().toLowerCase();
  const matching = field.options.filter((option) => optionLabel(option).toLowerCase().includes(wanted));
  const shown = matching.filter((option, at) => unfolded || at < foldedRows || picked.has(optionValue(option)));

  function choose(value: string, checked: boolean): void {
    if (!several) change({ chosen: [value], other: false });
    else
      change({
        chosen: field.options.map(optionValue).filter((each) => (each === value ? checked : picked.has(each))),
      });
  }

  function unfold(): void {
    // The button goes, and the keyboard would lose its place with it.
    list.current?.querySelectorAll('input')[foldedRows - 1]?.focus({ preventScroll: true });
    setUnfolded(true);
  }

  function chooseOther(checked: boolean): void {
    change({ other: checked, chosen: several ? chosen : [] });
    // Arrow keys pass through "Other…" on their way round a radio group, so only a tap moves the focus.
    if (checked && byPointer.current)
      setTimeout(() => list.current?.querySelector<HTMLElement>('.form-other')?.focus());
    byPointer.current = false;
  }

  return (
    <>
      {field.options.length > longList && (
        <input
          class="input"
          type="search"
          aria-label="Filter the options"
          placeholder={`Filter ${field.options.length} options`}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <div
        {...props.aria}
        {...(several
          ? { role: 'group', 'aria-invalid': undefined }
          : { role: 'radiogroup', 'aria-required': field.required })}
        class="form-options"
        ref={list}
      >
        {shown.map((option) => {
          const value = optionValue(option);
          const description = descriptionOf(option);
          return (
            <Row {...row} key={value} checked={picked.has(value)} onChange={(checked) => choose(value, checked)}>
              <Markdown text={optionLabel(option)} use="option" />
              {description && (
                <div class="muted small">
                  <Markdown text={description} use="label" />
                </div>
              )}
            </Row>
          );
        })}
        {!matching.length && <p class="form-option muted">No option matches.</p>}
        {shown.length < matching.length && (
          <Button variant="quiet" onClick={unfold}>
            Show all {matching.length}
          </Button>
        )}
        {offersOther(field) && (
          <Row
            {...row}
            checked={other}
            onChange={chooseOther}
            onPointerUp={() => {
              byPointer.current = true;
            }}
          >
            Other…
          </Row>
        )}
        {other && <OtherInput {...props} />}
      </div>
    </>
  );
}

/** No option's value is blank, so neither of these can be taken for one. */
const nothing = '';
const otherChoice = ' ';

function NativeSelect(props: Props): VNode {
  const { field, entry, change } = props.slot;
  const { chosen = [], other } = entry.value;
  const options = useMemo(
    () =>
      field.options.map((option) => (
        <option key={optionValue(option)} value={optionValue(option)}>
          {plainText(optionLabel(option))}
        </option>
      )),
    [field],
  );
  const current = other ? otherChoice : (chosen[0] ?? nothing);
  return (
    <>
      <div class="form-select" data-unset={current === nothing || undefined}>
        <select
          {...props.aria}
          class="input"
          name={field.key}
          aria-required={field.required}
          value={current}
          onChange={({ currentTarget: { value } }) =>
            change({ other: value === otherChoice, chosen: value.trim() ? [value] : [] })
          }
        >
          <option value={nothing}>{field.placeholder ?? 'Choose…'}</option>
          {options}
          {offersOther(field) && <option value={otherChoice}>Other…</option>}
        </select>
      </div>
      {other && <OtherInput {...props} />}
    </>
  );
}

/** A select uses the phone's own picker, unless its options have formatting that the picker cannot show. */
export function ChoiceControl(props: Props): VNode {
  const { field } = props.slot;
  const isNative = useMemo(
    () =>
      field.type === 'select' &&
      field.options.every((option) => !descriptionOf(option) && isPlain(optionLabel(option))),
    [field],
  );
  return isNative ? <NativeSelect {...props} /> : <OptionList {...props} />;
}

import { Plus, Trash2 } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../data/api.ts';
import { online } from '../data/connection.ts';
import { Button, IconButton } from '../ui/button.tsx';
import type { Tone } from '../ui/notice.tsx';
import { FormSheet } from './form-sheet.tsx';

export interface Status {
  tone: Tone;
  word: string;
}

interface ItemProps {
  name: string;
  tags?: (Status | false | undefined)[];
  about: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** A device, token, worker or channel in its list. */
export function Item({ name, tags = [], about, actions, children }: ItemProps): VNode {
  return (
    <li class="setting-item stack">
      <div class="row">
        <div class="grow">
          <div class="row wrap">
            <strong>{name}</strong>
            {tags.map(
              (tag) =>
                tag && (
                  <span key={tag.word} class="tag" data-tone={tag.tone}>
                    {tag.word}
                  </span>
                ),
            )}
          </div>
          <div class="muted small">{about}</div>
        </div>
        {actions}
      </div>
      {children}
    </li>
  );
}

export function AddButton({ label, onClick }: { label: string; onClick: () => unknown }): VNode {
  return (
    <Button needsHub icon={Plus} class="setting-add" onClick={onClick}>
      {label}
    </Button>
  );
}

interface RemoveProps {
  verb: 'Revoke' | 'Remove';
  name: string;
  /** What is sent a DELETE. */
  path: string;
  onDone: () => Promise<void>;
  /** What will follow from it. */
  children: ComponentChildren;
}

export function RemoveButton({ verb, name, path, onDone, children }: RemoveProps): VNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton needsHub label={`${verb} ${name}`} icon={Trash2} onClick={() => setAsking(true)} />
      {asking && (
        <FormSheet
          danger
          title={`${verb} ${name}?`}
          action={verb}
          onSubmit={() => api('DELETE', path).then(onDone)}
          onClose={() => setAsking(false)}
        >
          <p>{children}</p>
        </FormSheet>
      )}
    </>
  );
}

interface ChoiceProps<Value> {
  label: string;
  hint?: string;
  value: Value;
  choices: readonly (readonly [value: Value, words: string])[];
  /** Words a value that was set through the API and is none of the choices. */
  describe?: (value: Value) => string;
  disabled?: boolean;
  onChange: (value: Value) => unknown;
}

export function Choice<Value extends string | number>(props: ChoiceProps<Value>): VNode {
  const { label, hint, value, describe = String, disabled, onChange } = props;
  const listed = props.choices.some(([choice]) => choice === value);
  const choices = listed ? props.choices : [...props.choices, [value, describe(value)] as const];
  return (
    <label class="choice-row">
      <span class="grow">
        {label}
        {hint && <div class="muted small">{hint}</div>}
      </span>
      <select
        class="input"
        value={value}
        disabled={disabled}
        onChange={({ currentTarget }) => onChange(choices[currentTarget.selectedIndex]?.[0] ?? value)}
      >
        {choices.map(([choice, words]) => (
          <option key={choice} value={choice}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A card of controls that change the hub, all disabled while it is out of reach. */
export function Controls({ children }: { children: ComponentChildren }): VNode {
  return (
    <fieldset class="card controls" disabled={!online.value} title={online.value ? undefined : 'Offline'}>
      {children}
    </fieldset>
  );
}

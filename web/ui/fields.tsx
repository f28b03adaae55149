import type { ComponentChildren, VNode } from 'preact';
import { online } from '../data/connection.ts';

/** Labels the one control inside it, which takes `class="input"`. */
export function Field(props: { label: string; hint?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span class="field-label">{props.label}</span>
      {props.children}
      {props.hint && <span class="muted small">{props.hint}</span>}
    </label>
  );
}

interface SwitchProps {
  label: string;
  hint?: ComponentChildren;
  checked: boolean;
  onChange: (checked: boolean) => unknown;
  needsHub?: boolean;
}

export function Switch({ label, hint, checked, onChange, needsHub }: SwitchProps): VNode {
  const offline = needsHub && !online.value;
  return (
    <label class="switch-row" title={offline ? 'Offline' : undefined}>
      <span class="grow">
        {label}
        {hint && <div class="muted small">{hint}</div>}
      </span>
      <input
        class="switch"
        type="checkbox"
        role="switch"
        aria-checked={checked}
        checked={checked}
        disabled={offline}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </label>
  );
}

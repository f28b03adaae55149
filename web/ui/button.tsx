import type { LucideIcon } from 'lucide-preact';
import type { ButtonHTMLAttributes, ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { online } from '../data/connection.ts';
import { flashError } from './flash.tsx';

interface ButtonProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, 'onClick' | 'class' | 'disabled' | 'icon'> {
  variant?: 'primary' | 'danger' | 'quiet';
  small?: boolean;
  icon?: LucideIcon;
  class?: string;
  disabled?: boolean;
  busy?: boolean;
  /** It changes something on the hub, so it is disabled, with the reason, while offline. */
  needsHub?: boolean;
  /** While a returned promise is pending the button is busy, and a rejection is shown to the person. */
  onClick?: (event: MouseEvent) => unknown;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps): VNode {
  const { variant, small, icon: Icon, class: extra, disabled, busy, needsHub, onClick, children, ...rest } = props;
  const [running, setRunning] = useState(false);
  const offline = needsHub && !online.value;
  const waiting = busy || running;

  function click(event: MouseEvent): void {
    // Disabling it instead would drop the keyboard's focus.
    if (waiting) event.preventDefault();
    const result = waiting || onClick?.(event);
    if (!(result instanceof Promise)) return;
    setRunning(true);
    result.catch(flashError).finally(() => setRunning(false));
  }

  return (
    <button
      type="button"
      {...rest}
      class={['button', variant, small && 'small', extra].filter(Boolean).join(' ')}
      disabled={disabled || offline}
      aria-busy={waiting || undefined}
      title={offline ? 'Offline' : rest.title}
      onClick={click}
    >
      {waiting ? <span class="spinner" /> : Icon && <Icon size={small ? 16 : 19} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }): VNode {
  return <Button variant="quiet" aria-label={label} title={label} {...rest} class={`icon ${rest.class ?? ''}`} />;
}

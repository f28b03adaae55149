import { CircleAlert, CircleCheck, Info, type LucideIcon } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';

export type Tone = 'neutral' | 'accent' | 'danger' | 'info' | 'success';

const icons = { neutral: Info, info: Info, accent: CircleAlert, danger: CircleAlert, success: CircleCheck };

export function Notice(props: { tone?: Tone; icon?: LucideIcon; children: ComponentChildren }): VNode {
  const { tone = 'neutral', icon: Icon = icons[tone], children } = props;
  return (
    <div class="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon size={18} />
      <div class="grow">{children}</div>
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <props.icon size={28} strokeWidth={1.5} />
      <strong>{props.title}</strong>
      {props.children}
    </div>
  );
}

export function Loading(): VNode {
  return (
    <div class="empty" role="status" aria-label="Loading">
      <span class="spinner" />
    </div>
  );
}

import type { ComponentChildren, VNode } from 'preact';
import { Button } from '../ui/button.tsx';
import { HubText } from '../ui/hub-text.tsx';
import { Notice } from '../ui/notice.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { useSubmit } from '../ui/use-submit.ts';

interface FormSheetProps {
  title: string;
  /** The label of its button. */
  action: string;
  danger?: boolean;
  /** Gets the named controls' values. The sheet closes once it resolves, and keeps what was typed if it rejects. */
  onSubmit: (values: Record<string, string>) => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** A short form, or with no controls in it, a confirmation. */
export function FormSheet({ title, action, danger, onSubmit, onClose, children }: FormSheetProps): VNode {
  const { busy, problem, submit } = useSubmit(({ currentTarget }) => {
    const entries = [...new FormData(currentTarget as HTMLFormElement)];
    return onSubmit(Object.fromEntries(entries.map(([name, value]) => [name, String(value).trim()]))).then(onClose);
  });

  return (
    <Sheet title={title} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        {children}
        {problem && (
          <Notice tone="danger">
            <HubText text={problem} />
          </Notice>
        )}
        <Button needsHub type="submit" variant={danger ? 'danger' : 'primary'} busy={busy}>
          {action}
        </Button>
      </form>
    </Sheet>
  );
}

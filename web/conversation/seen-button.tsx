import { Eye } from 'lucide-preact';
import type { VNode } from 'preact';
import type { InboxScope } from '../../src/contract/inbox.ts';
import { markSeen } from '../data/inbox.ts';
import { Button } from '../ui/button.tsx';

export function SeenButton({ scope, label = 'Mark as seen' }: { scope: InboxScope; label?: string }): VNode {
  return (
    <Button small needsHub variant="quiet" icon={Eye} onClick={() => markSeen('engaged', scope)}>
      {label}
    </Button>
  );
}

import { Copy } from 'lucide-preact';
import type { VNode } from 'preact';
import { IconButton } from './button.tsx';
import { copyText } from './clipboard.ts';
import './copy.css';

/** Text to be pasted elsewhere. `what` names it for the button; `large` is for a code that is read and typed. */
export function CopyBlock({ text, what, large }: { text: string; what: string; large?: boolean }): VNode {
  return (
    <div class={large ? 'copy-block large' : 'copy-block'}>
      <pre class="code" tabIndex={text.includes('\n') ? 0 : undefined}>
        {text}
      </pre>
      <IconButton label={`Copy ${what}`} icon={Copy} onClick={() => copyText(text)} />
    </div>
  );
}

import { Share } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import './pairing.css';

/** How to install on an iPhone or iPad. `children` is the last step, in the installed app. */
export function InstallSteps({ children }: { children: ComponentChildren }): VNode {
  return (
    <ol class="install-steps">
      <li>
        Tap <Share size={17} /> <strong>Share</strong>, which may be in the ··· menu.
      </li>
      <li>
        Choose <strong>Add to Home Screen</strong>.
      </li>
      <li>{children}</li>
    </ol>
  );
}

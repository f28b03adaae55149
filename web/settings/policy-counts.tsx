import type { VNode } from 'preact';
import type { CountedRule, PolicyCounts } from '../../src/contract/policy.ts';
import { useRemote } from '../data/use-remote.ts';
import { Section } from '../ui/page.tsx';

const ruleNames: Record<CountedRule, string> = {
  suppress: 'Suppressed',
  pause: 'Paused',
  background: 'From background sessions',
  'quiet-hours': 'In quiet hours',
  presence: 'While you were looking',
  throttle: 'Repeated alerts',
  fold: 'Folded into summaries',
  'short-turn': 'Short turns',
};

export function HeldCounts(): VNode | null {
  const counts = useRemote<PolicyCounts>('/api/policy/counts').value;
  if (!counts) return null;
  const rows = Object.entries(ruleNames)
    .map(([rule, name]): [string, number] => [name, counts.held[rule as CountedRule]])
    .concat([['Background pushes sent while the gate was off', counts.backgroundWouldHold]])
    .filter(([, count]) => count > 0);
  if (rows.length === 0) return null;
  return (
    <Section title="Pushes held so far">
      <dl class="card controls">
        {rows.map(([name, count]) => (
          <div key={name} class="row">
            <dt class="grow">{name}</dt>
            <dd class="muted">{count.toLocaleString()}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

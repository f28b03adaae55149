// What every way of reaching the owner shows, be it a browser or a channel.
import type { VNode } from 'preact';
import type { Destination, DestinationPatch, Health, Takes } from '../../src/contract/destinations.ts';
import { api } from '../data/api.ts';
import { online } from '../data/connection.ts';
import { SendTest } from '../push/push-controls.tsx';
import { flash, flashError } from '../ui/flash.tsx';
import { HubText } from '../ui/hub-text.tsx';
import { Notice } from '../ui/notice.tsx';
import { Choice, type Status } from './rows.tsx';

export const healthStatus: Record<Health, Status> = {
  untried: { tone: 'neutral', word: 'Not tried yet' },
  ok: { tone: 'success', word: 'Working' },
  failing: { tone: 'accent', word: 'Failing' },
  misconfigured: { tone: 'danger', word: 'Refused' },
  dead: { tone: 'danger', word: 'Gone' },
};

const takings: [Takes, string][] = [
  ['everything', 'Everything'],
  ['needs-you', 'What needs you'],
  ['unanswered', 'Only if unanswered'],
  ['nothing', 'Nothing'],
];

export interface DestinationProps {
  destination: Destination;
  onChange: () => Promise<void>;
}

export function changeDestination({ destination, onChange }: DestinationProps, patch: DestinationPatch): void {
  api('PATCH', `/api/destinations/${destination.id}`, patch)
    .then(() => flash('Saved', { ms: 1500 }), flashError)
    .finally(onChange);
}

export function DestinationControls(props: DestinationProps): VNode {
  const { id, name, takes, problem, fix, health } = props.destination;
  return (
    <>
      {problem && (
        <Notice tone={healthStatus[health].tone}>
          <p>
            <HubText text={problem} />
          </p>
          {fix && (
            <p class="muted small">
              <HubText text={fix} />
            </p>
          )}
        </Notice>
      )}
      <div class="row wrap destination-controls">
        <Choice
          label="Gets"
          value={takes}
          choices={takings}
          disabled={!online.value}
          onChange={(chosen) => changeDestination(props, { takes: chosen })}
        />
        <SendTest destinationId={id} name={name} onResult={props.onChange} />
      </div>
    </>
  );
}

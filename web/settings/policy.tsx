import type { VNode } from 'preact';
import { type Level, levels } from '../../src/contract/event-types.ts';
import { isPaused, type PolicySettings, type QuietHours } from '../../src/contract/policy.ts';
import type { GeneralSettings } from '../../src/contract/settings.ts';
import { coarseNow, now } from '../data/clock.ts';
import { useRemote } from '../data/use-remote.ts';
import { Field, Switch } from '../ui/fields.tsx';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/page.tsx';
import { clockWords } from '../ui/time-words.ts';
import { Pending } from './pending.tsx';
import { HeldCounts } from './policy-counts.tsx';
import { Choice, Controls } from './rows.tsx';
import { type Settings, useSettings } from './use-settings.ts';

interface PartProps {
  policy: PolicySettings;
  save: Settings<PolicySettings>['save'];
}

const levelNames: Record<Level, string> = { info: 'Info', warning: 'Warning', critical: 'Critical' };

function lengthWords(seconds: number): string {
  if (seconds % 3600 === 0) return `${seconds / 3600} h`;
  return seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
}

/** The props of a `Choice` among these lengths of time, or none. */
function lengths(off: string, ...seconds: number[]): { choices: [number, string][]; describe: typeof lengthWords } {
  return {
    choices: [[0, off], ...seconds.map((length): [number, string] => [length, lengthWords(length)])],
    describe: lengthWords,
  };
}

export function Pause({ policy, save }: PartProps): VNode {
  const paused = isPaused(policy, coarseNow.value);
  const until = paused && policy.pausedUntil;
  return (
    <Controls>
      <Switch
        label="Pause"
        hint="Nothing buzzes, and everything still reaches the inbox"
        checked={paused}
        onChange={(on) => save({ paused: on, pausedUntil: null })}
      />
      {paused && (
        <Choice<number>
          label="Resume"
          value={until ? -1 : 0}
          choices={[
            [0, 'When I say'],
            ...[3600, 4 * 3600, 8 * 3600, 24 * 3600].map((seconds) => [seconds, `In ${lengthWords(seconds)}`] as const),
          ]}
          describe={() => clockWords(until || '', coarseNow.value)}
          onChange={(seconds) =>
            save({ pausedUntil: seconds ? new Date(now.peek() + seconds * 1000).toISOString() : null })
          }
        />
      )}
    </Controls>
  );
}

function Quiet({ policy: { quietHours }, save }: PartProps): VNode {
  const zone = useRemote<GeneralSettings>('/api/settings/general').value?.timeZone;
  const change = (part: Partial<QuietHours>): unknown =>
    save({ quietHours: { from: '22:00', to: '07:00', exceptCritical: true, ...quietHours, ...part } });
  const time = (label: string, end: 'from' | 'to'): VNode => (
    <label class="choice-row">
      <span class="grow">{label}</span>
      <input
        class="input"
        type="time"
        required
        value={quietHours?.[end]}
        onChange={({ currentTarget: { value } }) => value && change({ [end]: value })}
      />
    </label>
  );
  return (
    <Controls>
      <Switch
        label="Quiet hours"
        hint={`Pushes wait until they end${zone ? `, in ${zone} time` : ''}`}
        checked={Boolean(quietHours)}
        onChange={(on) => (on ? change({}) : save({ quietHours: null }))}
      />
      {quietHours && (
        <>
          {time('From', 'from')}
          {time('Until', 'to')}
          <Switch
            label="Let critical through"
            checked={quietHours.exceptCritical}
            onChange={(exceptCritical) => change({ exceptCritical })}
          />
        </>
      )}
    </Controls>
  );
}

function Suppress({ policy: { suppress, exemptCodes }, save }: PartProps): VNode {
  const listed = Array.isArray(suppress) ? suppress : undefined;
  function toggle(level: Level, on: boolean): void {
    const chosen = levels.filter((other) => (other === level ? on : listed?.includes(other)));
    save({ suppress: chosen.length ? chosen : 'nothing' });
  }
  return (
    <>
      <Choice<'nothing' | 'levels' | 'everything'>
        label="Suppress"
        hint="It stays in the inbox"
        value={Array.isArray(suppress) ? 'levels' : suppress}
        choices={[
          ['nothing', 'Nothing'],
          ['levels', 'Some levels'],
          ['everything', 'Everything'],
        ]}
        onChange={(chosen) => save({ suppress: chosen === 'levels' ? ['info'] : chosen })}
      />
      {listed && (
        <div class="stack">
          <fieldset class="row wrap check-row" aria-label="Suppressed levels">
            {levels.map((level) => (
              <label key={level} class="row">
                <input
                  type="checkbox"
                  checked={listed.includes(level)}
                  onChange={(event) => toggle(level, event.currentTarget.checked)}
                />
                {levelNames[level]}
              </label>
            ))}
          </fieldset>
          <Field label="Except these codes" hint="Separated by commas. Asks and forms always get through.">
            <input
              class="input"
              placeholder="session.finished"
              autocapitalize="none"
              spellcheck={false}
              defaultValue={exemptCodes.join(', ')}
              onChange={({ currentTarget: { value } }) => save({ exemptCodes: value.split(/[\s,]+/).filter(Boolean) })}
            />
          </Field>
        </div>
      )}
    </>
  );
}

export function Policy(): VNode {
  const settings = useSettings<PolicySettings>('policy');
  const { value: policy, save } = settings;
  if (!policy) return <Pending remote={settings} />;
  return (
    <>
      <div class="stack">
        <Pause policy={policy} save={save} />
        <Quiet policy={policy} save={save} />
      </div>
      <Section title="Fewer pushes">
        <Controls>
          <Suppress policy={policy} save={save} />
          <Switch
            label="Background gate"
            hint="A background session notifies only of failures and of what needs you"
            checked={policy.backgroundGate}
            onChange={(backgroundGate) => save({ backgroundGate })}
          />
          <Choice
            label="Hold while I am looking"
            hint="The push follows if you do not act"
            value={policy.presenceSeconds}
            {...lengths('Off', 10, 20, 60, 120)}
            onChange={(presenceSeconds) => save({ presenceSeconds })}
          />
          <Choice
            label="Fold a burst"
            hint="Sends from one session in a minute"
            value={policy.foldAfter}
            choices={[[0, 'Never'], ...[3, 5, 10, 20].map((count) => [count, `After ${count}`] as const)]}
            describe={(count) => `After ${count}`}
            onChange={(foldAfter) => save({ foldAfter })}
          />
          <Choice
            label="Space automatic alerts"
            hint="Of one session and kind"
            value={policy.throttleSeconds}
            {...lengths('Off', 30, 60, 300, 900)}
            onChange={(throttleSeconds) => save({ throttleSeconds })}
          />
          <Choice
            label="Skip turns shorter than"
            hint="When an agent finishes"
            value={policy.minTurnSeconds}
            {...lengths('Off', 30, 60, 120, 300)}
            onChange={(minTurnSeconds) => save({ minTurnSeconds })}
          />
        </Controls>
        {policy.suppress === 'everything' && (
          <Notice tone="accent">Nothing is pushed now, not even an agent's question.</Notice>
        )}
      </Section>
      <Section title="Unanswered decisions">
        <Controls>
          <Choice
            label="Remind me after"
            value={policy.remindAfterSeconds}
            {...lengths('Never', 120, 300, 600, 1800, 3600)}
            onChange={(remindAfterSeconds) => save({ remindAfterSeconds })}
          />
          {policy.remindAfterSeconds > 0 && (
            <Choice
              label="Reminders"
              value={policy.reminders}
              choices={[0, 1, 2, 3, 5].map((count) => [count, String(count)])}
              onChange={(reminders) => save({ reminders })}
            />
          )}
        </Controls>
        <p class="setting-note">
          To go on to another device or channel at the first reminder, set it to get “Only if unanswered”.
        </p>
      </Section>
      <HeldCounts />
    </>
  );
}

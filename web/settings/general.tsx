import type { VNode } from 'preact';
import { languageFor } from '../../src/contract/notices.ts';
import { type GeneralSettings, type Language, languages } from '../../src/contract/settings.ts';
import { Switch } from '../ui/fields.tsx';
import { Pending } from './pending.tsx';
import { Choice, Controls } from './rows.tsx';
import { useSettings } from './use-settings.ts';

const languageNames: Record<Language, string> = { en: 'English', 'pt-BR': 'Português (Brasil)', es: 'Español' };

export function General(): VNode {
  const settings = useSettings<GeneralSettings>('general');
  const { value, save } = settings;
  if (!value) return <Pending remote={settings} />;
  return (
    <Controls>
      <Switch
        label="Session notices"
        hint="When a session finishes, fails or waits at its terminal"
        checked={value.lifecycleNotices}
        onChange={(lifecycleNotices) => save({ lifecycleNotices })}
      />
      <Choice
        label="Language"
        hint="Of the hub's own notices"
        value={languageFor(value.language)}
        choices={languages.map((language) => [language, languageNames[language]])}
        onChange={(language) => save({ language })}
      />
      <Choice
        label="Time zone"
        hint="For quiet hours"
        value={value.timeZone ?? 'UTC'}
        choices={Intl.supportedValuesOf('timeZone').map((zone) => [zone, zone.replaceAll('_', ' ')])}
        onChange={(timeZone) => save({ timeZone })}
      />
    </Controls>
  );
}

import type { VNode } from 'preact';
import {
  type Destination,
  type NewDestination,
  type PhonePlatform,
  phonePlatforms,
} from '../../src/contract/destinations.ts';
import { api } from '../data/api.ts';
import { Field } from '../ui/fields.tsx';
import { FormSheet } from './form-sheet.tsx';

export type AddedChannel = NewDestination['channel'];

export const platformNames: Record<PhonePlatform, string> = { android: 'Android', ios: 'iPhone' };

const titles: Record<AddedChannel, string> = {
  'home-assistant': 'Add a phone',
  speech: 'Add a speaker',
  slack: 'Add Slack',
  webhook: 'Add a webhook',
};

interface TextProps {
  label: string;
  name: string;
  hint?: string;
  placeholder?: string;
  required?: boolean;
  initial?: string;
}

function Text({ label, hint, initial, required = true, ...input }: TextProps): VNode {
  return (
    <Field label={label} hint={hint}>
      <input
        class="input"
        autocapitalize="none"
        autocomplete="off"
        spellcheck={false}
        required={required}
        defaultValue={initial}
        {...input}
      />
    </Field>
  );
}

function ChannelFields({ channel, existing }: { channel: AddedChannel; existing?: Destination }): VNode {
  if (channel === 'home-assistant') {
    return (
      <>
        <Field label="Kind of phone">
          <select class="input" name="platform">
            {phonePlatforms
              .toSorted((a, b) => Number(b === existing?.platform) - Number(a === existing?.platform))
              .map((platform) => (
                <option key={platform} value={platform}>
                  {platformNames[platform]}
                </option>
              ))}
          </select>
        </Field>
        <Text
          label="Notify action"
          name="notifyAction"
          required={false}
          placeholder="notify.mobile_app_pixel"
          hint="Leave it empty for the first phone in the automation"
          initial={existing?.notifyAction}
        />
      </>
    );
  }
  if (channel === 'speech') {
    return (
      <>
        <Text
          label="Speaker"
          name="speaker"
          placeholder="media_player.desk"
          hint="A media player or an Assist satellite"
          initial={existing?.speaker}
        />
        <Text label="Language" name="language" initial={existing?.language ?? navigator.language} />
      </>
    );
  }
  const about =
    channel === 'slack' ? "From the Slack app's Incoming Webhooks page" : 'Each event is posted here as signed JSON';
  return (
    <Text
      label="URL"
      name="url"
      required={!existing}
      placeholder="https://"
      hint={existing ? 'Leave it empty to keep the present one' : about}
    />
  );
}

interface ChannelFormProps {
  channel: AddedChannel;
  existing?: Destination;
  onSaved: (saved: Destination) => Promise<void>;
  onClose: () => void;
}

export function ChannelForm({ channel, existing, onSaved, onClose }: ChannelFormProps): VNode {
  function save(values: Record<string, string>): Promise<Destination> {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    if (!existing) return api('POST', '/api/destinations', { channel, ...given });
    const emptied = values.notifyAction === '' && { notifyAction: null };
    return api('PATCH', `/api/destinations/${existing.id}`, { ...given, ...emptied });
  }
  return (
    <FormSheet
      title={existing ? `Edit ${existing.name}` : titles[channel]}
      action={existing ? 'Save' : 'Add'}
      onSubmit={(values) => save(values).then(onSaved)}
      onClose={onClose}
    >
      <Text label="Name" name="name" initial={existing?.name} />
      <ChannelFields channel={channel} existing={existing} />
    </FormSheet>
  );
}

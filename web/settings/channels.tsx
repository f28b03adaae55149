import { Pencil } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Device } from '../../src/contract/access.ts';
import {
  type Destination,
  type DestinationList,
  dailyPushes,
  type HomeAssistantSetup,
} from '../../src/contract/destinations.ts';
import type { ChannelName } from '../../src/contract/event.ts';
import { online } from '../data/connection.ts';
import { useRemote } from '../data/use-remote.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { CopyBlock } from '../ui/copy.tsx';
import { Section } from '../ui/page.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { type AddedChannel, ChannelForm, platformNames } from './channel-form.tsx';
import { changeDestination, DestinationControls, type DestinationProps, healthStatus } from './destination.tsx';
import { HomeAssistant } from './home-assistant.tsx';
import { Pending } from './pending.tsx';
import { AddButton, Choice, Item, RemoveButton } from './rows.tsx';

function describe({ channel, platform, notifyAction, sentToday = 0, speaker, language, address }: Destination): string {
  const parts: Partial<Record<ChannelName, (string | undefined)[]>> = {
    'home-assistant': [platform && platformNames[platform], notifyAction, `${sentToday} of ${dailyPushes} today`],
    speech: [speaker, language],
    slack: ['Slack', address],
    webhook: ['Webhook', address],
  };
  return (parts[channel] ?? []).filter(Boolean).join(' · ');
}

/** A phone that is also a paired device is buzzed by one route, and by the other only if that fails. */
function PhoneLink({ devices, ...props }: DestinationProps & { devices: Device[] }): VNode {
  const { deviceId = '', role } = props.destination;
  return (
    <>
      <Choice
        label="Same phone as"
        hint="It buzzes once"
        value={deviceId}
        choices={[['', 'No paired device'], ...devices.map(({ id, name }) => [id, name] as const)]}
        disabled={!online.value}
        onChange={(id) => changeDestination(props, { deviceId: id || null })}
      />
      {role && (
        <Choice
          label="Try first"
          hint="Then the other"
          value={role}
          choices={[
            ['fallback', 'Web Push'],
            ['lead', 'Home Assistant'],
          ]}
          disabled={!online.value}
          onChange={(chosen) => changeDestination(props, { role: chosen })}
        />
      )}
    </>
  );
}

function SigningSecret({ secret, onClose }: { secret: string; onClose: () => void }): VNode {
  return (
    <Sheet title="Signing secret" onClose={onClose}>
      <p>The receiver checks each request with this, as Standard Webhooks describes. It is not shown again.</p>
      <CopyBlock text={secret} what="the secret" />
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    </Sheet>
  );
}

export function Channels(): VNode {
  const destinations = useRemote<DestinationList>('/api/destinations', 10_000);
  const setup = useRemote<HomeAssistantSetup>('/api/home-assistant');
  const devices = useRemote<{ items: Device[] }>('/api/devices').value?.items ?? [];
  const [form, setForm] = useState<{ channel: AddedChannel; existing?: Destination }>();
  const [secret, setSecret] = useState<string>();
  if (!destinations.value) return <Pending remote={destinations} />;
  if (!setup.value) return <Pending remote={setup} />;
  const { items } = destinations.value;
  const onChange = destinations.reload;

  function row(destination: Destination): VNode {
    const { id, name, health } = destination;
    const channel = destination.channel as AddedChannel;
    const actions = (
      <>
        <IconButton
          needsHub
          label={`Edit ${name}`}
          icon={Pencil}
          onClick={() => setForm({ channel, existing: destination })}
        />
        <RemoveButton verb="Remove" name={name} path={`/api/destinations/${id}`} onDone={onChange}>
          Nothing more is sent there.
        </RemoveButton>
      </>
    );
    return (
      <Item key={id} name={name} tags={[healthStatus[health]]} about={describe(destination)} actions={actions}>
        {channel === 'home-assistant' && <PhoneLink destination={destination} devices={devices} onChange={onChange} />}
        <DestinationControls destination={destination} onChange={onChange} />
      </Item>
    );
  }

  function list(...channels: ChannelName[]): VNode | null {
    const listed = items.filter(({ channel }) => channels.includes(channel));
    return listed.length ? <ul class="list card">{listed.map(row)}</ul> : null;
  }

  const adder = (channel: AddedChannel, label: string): VNode => (
    <AddButton label={label} onClick={() => setForm({ channel })} />
  );

  return (
    <>
      <Section title="Home Assistant">
        <HomeAssistant setup={setup.value} onChange={() => Promise.all([setup.reload(), onChange()])} />
        {list('home-assistant', 'speech')}
        {setup.value.address && (
          <div class="row wrap">
            {adder('home-assistant', 'Add a phone')}
            {adder('speech', 'Add a speaker')}
          </div>
        )}
      </Section>
      <Section title="Slack and webhooks">
        {list('slack', 'webhook') ?? (
          <p class="setting-note">These carry a copy of each event, with a link back. Answers are given here.</p>
        )}
        <div class="row wrap">
          {adder('slack', 'Add Slack')}
          {adder('webhook', 'Add a webhook')}
        </div>
      </Section>
      {form && (
        <ChannelForm
          {...form}
          onSaved={(saved) => {
            setSecret(saved.secret);
            return onChange();
          }}
          onClose={() => setForm(undefined)}
        />
      )}
      {secret && !form && <SigningSecret secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}

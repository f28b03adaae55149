import {
  Archive,
  BellOff,
  ChevronRight,
  KeyRound,
  type LucideIcon,
  ScrollText,
  Server,
  Smartphone,
  Webhook,
} from 'lucide-preact';
import type { ComponentType, VNode } from 'preact';
import type { Identity } from '../../src/contract/access.ts';
import type { PolicySettings } from '../../src/contract/policy.ts';
import { useRemote } from '../data/use-remote.ts';
import { Page, Section } from '../ui/page.tsx';
import { route } from '../ui/route.ts';
import { Audit } from './audit.tsx';
import { Channels } from './channels.tsx';
import { Devices } from './devices.tsx';
import { General } from './general.tsx';
import { Pending } from './pending.tsx';
import { Pause, Policy } from './policy.tsx';
import { Retention } from './retention.tsx';
import { Tokens } from './tokens.tsx';
import { useSettings } from './use-settings.ts';
import { Workers } from './workers.tsx';
import './settings.css';

interface Screen {
  /** As in `?settings=devices`. */
  id: string;
  group: string;
  title: string;
  about: string;
  icon: LucideIcon;
  View: ComponentType;
}

const screens: Screen[] = [
  {
    id: 'devices',
    group: 'Reaching you',
    title: 'Devices',
    about: 'Pairing and push',
    icon: Smartphone,
    View: Devices,
  },
  {
    id: 'channels',
    group: 'Reaching you',
    title: 'Channels',
    about: 'Home Assistant, Slack and webhooks',
    icon: Webhook,
    View: Channels,
  },
  {
    id: 'policy',
    group: 'Reaching you',
    title: 'Interruptions',
    about: 'Quiet hours, levels and reminders',
    icon: BellOff,
    View: Policy,
  },
  { id: 'tokens', group: 'Agents', title: 'Tokens', about: 'Who may send and ask', icon: KeyRound, View: Tokens },
  {
    id: 'workers',
    group: 'Agents',
    title: 'Workers',
    about: 'Machines that the hub collects from',
    icon: Server,
    View: Workers,
  },
  {
    id: 'retention',
    group: 'Records',
    title: 'Retention',
    about: 'How much history is kept',
    icon: Archive,
    View: Retention,
  },
  {
    id: 'audit',
    group: 'Records',
    title: 'Audit trail',
    about: 'Answers, pairings and changes',
    icon: ScrollText,
    View: Audit,
  },
];

function ScreenLink({ screen: { id, title, about, icon: Icon } }: { screen: Screen }): VNode {
  return (
    <li>
      <a class="list-row setting-link" href={`?settings=${id}`}>
        <Icon size={20} />
        <span class="grow">
          {title}
          <div class="muted small">{about}</div>
        </span>
        <ChevronRight size={18} />
      </a>
    </li>
  );
}

function Overview(): VNode {
  const policy = useSettings<PolicySettings>('policy');
  const me = useRemote<Identity>('/api/me').value;
  // Drawn before the first card is there, the links would move from under a finger.
  if (!policy.value) return <Pending remote={policy} />;
  return (
    <>
      <Pause policy={policy.value} save={policy.save} />
      {[...new Set(screens.map(({ group }) => group))].map((group) => (
        <Section key={group} title={group}>
          <ul class="list card">
            {screens.map((screen) => screen.group === group && <ScreenLink key={screen.id} screen={screen} />)}
          </ul>
        </Section>
      ))}
      <Section title="General">
        <General />
      </Section>
      {me && (
        <p class="setting-note">
          notify {me.version} · paired as {me.name}
        </p>
      )}
    </>
  );
}

export function SettingsPage(): VNode {
  const screen = screens.find(({ id }) => id === route.value.id);
  return (
    <Page title={screen?.title ?? 'Settings'} back={screen ? '?settings=' : './'}>
      {screen ? <screen.View /> : <Overview />}
    </Page>
  );
}

import {
  Bell,
  CircleCheck,
  CirclePause,
  CircleX,
  Clapperboard,
  ClipboardList,
  Code,
  DatabaseBackup,
  GitBranch,
  Globe,
  Hammer,
  KeyRound,
  type LucideIcon,
  Mail,
  MessageCircleQuestionMark,
  Music,
  OctagonAlert,
  Rocket,
  ScrollText,
  Search,
  Server,
  ShieldQuestionMark,
  Sparkles,
  TriangleAlert,
} from 'lucide-preact';
import type { VNode } from 'preact';
import type { HubEvent } from '../../src/contract/event.ts';
import { type EventType, eventTypes } from '../../src/contract/event-types.ts';
import { isMissed } from '../data/event-rules.ts';
import type { Tone } from '../ui/notice.tsx';

const typeIcons: Record<EventType, LucideIcon> = {
  deploy: Rocket,
  code: Code,
  build: Hammer,
  git: GitBranch,
  service: Server,
  ai: Sparkles,
  music: Music,
  media: Clapperboard,
  research: Search,
  logs: ScrollText,
  dns: Globe,
  auth: KeyRound,
  mail: Mail,
  success: CircleCheck,
  error: OctagonAlert,
  warn: TriangleAlert,
  backup: DatabaseBackup,
};

interface Look {
  icon: LucideIcon;
  /** Without one, the icon takes the colour of the event's type. */
  tone?: Tone;
  word: string;
}

const lifecycle = new Map<string | undefined, Look>([
  ['session.blocked', { icon: CirclePause, tone: 'accent', word: 'Blocked' }],
  ['session.failed', { icon: CircleX, tone: 'danger', word: 'Failed' }],
  ['session.finished', { icon: CircleCheck, tone: 'info', word: 'Finished' }],
]);

function lookOf(event: HubEvent): Look {
  const typeIcon = event.type && typeIcons[event.type];
  if (event.kind !== 'send') {
    const tone = event.state === 'pending' || isMissed(event) ? 'accent' : 'neutral';
    if (event.purpose === 'permission') return { icon: ShieldQuestionMark, tone, word: 'Permission' };
    if (event.kind === 'form') return { icon: typeIcon ?? ClipboardList, tone, word: 'Form' };
    return { icon: typeIcon ?? MessageCircleQuestionMark, tone, word: 'Question' };
  }
  const state = lifecycle.get(event.code);
  if (state) return { ...state, icon: typeIcon ?? state.icon };
  if (event.level === 'critical') return { icon: typeIcon ?? OctagonAlert, tone: 'danger', word: 'Critical' };
  if (event.level === 'warning') return { icon: typeIcon ?? TriangleAlert, tone: 'accent', word: 'Warning' };
  return typeIcon ? { icon: typeIcon, word: event.type ?? '' } : { icon: Bell, tone: 'neutral', word: 'Message' };
}

export function EventIcon({ event }: { event: HubEvent }): VNode {
  const { icon: Icon, tone, word } = lookOf(event);
  const style = !tone && event.type ? { '--type': eventTypes[event.type].color } : undefined;
  return (
    <span class="event-icon" data-tone={tone} style={style} role="img" aria-label={word}>
      <Icon size={16} />
    </span>
  );
}

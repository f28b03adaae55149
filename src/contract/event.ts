import type { EventType, Importance, Level } from './event-types.ts';
import type { FormField, FormValues } from './form.ts';
import type { SessionRef } from './session.ts';

export const eventKinds = ['send', 'ask', 'form'] as const;
export type EventKind = (typeof eventKinds)[number];

export const eventStates = ['sent', 'pending', 'answered', 'expired', 'cancelled'] as const;
export type EventState = (typeof eventStates)[number];

/** Why a hook raised a decision. Its answer goes to that hook alone, and is never handed over later. */
export const purposes = ['permission', 'question', 'plan', 'reply'] as const;
export const detailFormats = ['shell', 'diff', 'markdown', 'text'] as const;

export type NoticeParams = Record<string, string | number>;
export type EventLink = { label: string; url: string } | { label: string; copy: string };

/** What an event carries from its sender to its readers unchanged. */
export interface EventContent {
  /** Button labels: two or three on an ask, up to three on a send. */
  options?: string[];
  /** An ask also takes free text. */
  other?: boolean;
  /** The option for which the app offers to add a reason, as for "Deny". */
  reasonFor?: number;
  purpose?: (typeof purposes)[number];
  /** The whole command, diff or plan. It goes to the app and Web Push, and to no other channel. */
  detail?: { format: (typeof detailFormats)[number]; text: string };
  /** The agent's last message, from a machine where sharing is on. It goes to the app alone. */
  shared?: string;
  /** With a `code` that the table of notices knows, the hub words the event in the owner's language. */
  params?: NoticeParams;
  cost?: string;
  say?: string;
  channel?: string;
  importance?: Importance;
  vibration?: string;
  final?: boolean;
  /** Raised by a hook, a monitor or the hub, and not by the agent's own choice. */
  automatic?: boolean;
  /** For the inbox and the desktop, and never pushed. */
  quiet?: boolean;
  markdown?: boolean;
  tags?: string[];
  links?: EventLink[];
  icon?: string;
}

/** The body of `POST /api/events`. */
export interface PublishRequest extends EventContent {
  id?: string;
  kind: EventKind;
  title?: string;
  /** A send's text, an ask's question or a form's description. */
  message?: string;
  fields?: FormField[];
  /** File ids by the name that `{{asset:name}}` uses. */
  assets?: Record<string, string>;
  /** An http(s) URL or a file id. */
  image?: string;
  /** `file` is an http(s) URL or a file id. */
  attachment?: { name: string; file: string };
  url?: string;
  type?: EventType;
  level?: Level;
  code?: string;
  selfHealing?: boolean;
  /** A decision's life. */
  timeoutSeconds?: number;
  /** How long a send is worth delivering. */
  ttlSeconds?: number;
  /** Holds the first push for this long. */
  delaySeconds?: number;
  key?: string;
  dedupe?: string;
  project?: string;
  host?: string;
  session?: SessionRef;
}

/** The body of `POST /api/events/:id/answer`. */
export interface AnswerRequest {
  choice?: number;
  text?: string;
  values?: Record<string, unknown>;
}

export interface Answer {
  choice?: number;
  label?: string;
  text?: string;
  values?: FormValues;
}

export const channelNames = ['webpush', 'home-assistant', 'speech', 'webhook', 'slack'] as const;
export type ChannelName = (typeof channelNames)[number];
export const deliveryStatuses = ['queued', 'held', 'skipped', 'accepted', 'shown', 'failed'] as const;
export type DeliveryStatus = (typeof deliveryStatuses)[number];

export interface DeliveryReceipt {
  channel: ChannelName;
  /** The destination's name. */
  device?: string;
  status: DeliveryStatus;
  reason?: string;
  /** When it reached this status. */
  at: string;
  /** When it is tried next. */
  dueAt?: string;
}

export interface Receipt {
  storedAt: string;
  deliveries: DeliveryReceipt[];
  answeredAt?: string;
  /** The name of the device that answered or declined. */
  answeredBy?: string;
  collectedAt?: string;
  /** While it can be answered: whether an agent is waiting for that. */
  waiting?: boolean;
  /** From a sidecar: the event is in its outbox, and the hub does not have it yet. */
  queued?: boolean;
  /** From a sidecar: its hub is not connected now. */
  hubAway?: boolean;
}

/** What the policy says of interrupting the owner with an event. */
export type Verdict =
  { action: 'send' } | { action: 'hold'; until: string; reason: string } | { action: 'skip'; reason: string };

/** An event as the API returns it. Times are ISO 8601. */
export interface HubEvent extends EventContent {
  id: string;
  kind: EventKind;
  state: EventState;
  /** The feed position at which it was stored. It orders lists. */
  seq: number;
  /** The feed position of its latest change. Of two copies, the higher is the newer. */
  change: number;
  title: string;
  message: string;
  /** What a tap opens: a decision's page; for a send its link, else its session's page, else its own. */
  url: string;
  /** The sender's `url`. */
  link?: string;
  /** Left out of lists and the feed, as is `detail`. */
  fields?: FormField[];
  /** Signed URLs by asset name. */
  assets?: Record<string, string>;
  image?: string;
  attachment?: { name: string; url: string };
  type?: EventType;
  level: Level;
  code?: string;
  selfHealing?: boolean;
  key?: string;
  project?: string;
  host?: string;
  session?: SessionRef;
  createdAt: string;
  /** A decision's deadline, or the end of a send's delivery. */
  expiresAt?: string;
  snoozedUntil?: string;
  /** When it stopped taking an answer. */
  closedAt?: string;
  answer?: Answer;
  /** Who cancelled it (the person's cancel is a decline), and why. */
  cancelled?: { by: 'agent' | 'person'; reason?: string };
  seenAt?: string;
  /** Set once it is out of the lists: cleared, withdrawn, or replaced through its `key`. */
  clearedAt?: string;
  needsYou: boolean;
  /** For toasts and desktop notices. In the reply to a publish, for the phone. */
  verdict?: Verdict;
  receipt: Receipt;
}

export interface EventPage {
  items: HubEvent[];
  /** The next page's `before`, or null at the end. */
  next: string | null;
}

/** Whether it still takes an answer: a pending decision, or a send whose buttons are live. */
export function isOpen(event: Pick<HubEvent, 'state' | 'options' | 'closedAt'>): boolean {
  return event.state === 'pending' || (event.state === 'sent' && Boolean(event.options?.length) && !event.closedAt);
}

/** What a session still has outstanding: decisions that are pending, or answered and not yet collected. */
export function isOutstanding(event: Pick<HubEvent, 'state' | 'receipt'>): boolean {
  return event.state === 'pending' || (event.state === 'answered' && !event.receipt.collectedAt);
}

/** Who is asking, as every push and card shows it. */
export function askerOf(event: Pick<HubEvent, 'project' | 'host' | 'session'>): string {
  return [event.project, event.host, event.session?.title].filter(Boolean).join(' · ');
}

// The ways to reach the owner. All these routes take a paired device or the admin token.
import type { ChannelName } from './event.ts';

/** `unanswered` takes only decisions that are still pending at their first reminder. */
export const takings = ['everything', 'needs-you', 'unanswered', 'nothing'] as const;
export type Takes = (typeof takings)[number];

export const phonePlatforms = ['android', 'ios'] as const;
export type PhonePlatform = (typeof phonePlatforms)[number];

/** `failing` is retried and may pass; `misconfigured` needs the operator; `dead` is no longer tried. */
export type Health = 'untried' | 'ok' | 'failing' | 'misconfigured' | 'dead';

export interface Destination {
  id: string;
  channel: ChannelName;
  name: string;
  /** The device that subscribed, or that a Home Assistant phone is linked to. Revoking it removes this too. */
  deviceId?: string;
  /** The two routes to a linked phone share this. */
  takes: Takes;
  /** Set while a device has two routes. */
  role?: 'lead' | 'fallback';
  /** The origin that the hub calls. The rest of the URL is a secret. */
  address?: string;
  health: Health;
  /** Unless it is `ok` or `untried`: what is wrong, and what to do about it. */
  problem?: string;
  fix?: string;
  createdAt: string;
  acceptedAt?: string;
  /** When something last came back: a service worker's "shown", or a callback from Home Assistant. */
  confirmedAt?: string;
  platform?: PhonePlatform;
  /** As in `notify.mobile_app_pixel`. Without it, the first phone in the automation. */
  notifyAction?: string;
  /** A Home Assistant phone's pushes since midnight UTC, of the `dailyPushes` that its relay allows. */
  sentToday?: number;
  /** As in `media_player.desk` or `assist_satellite.desk`. */
  speaker?: string;
  language?: string;
  /** A webhook's signing secret, in the reply that creates it and never again. */
  secret?: string;
}

export const dailyPushes = 500;

/** `GET /api/destinations` */
export interface DestinationList {
  items: Destination[];
  /** Set when Apple would refuse the contact address that the hub gives push services. It says how to mend that. */
  vapidProblem?: string;
}

/** `POST /api/destinations` → 201 and the Destination. Browsers subscribe through `/api/push/subscriptions`. */
export type NewDestination = { name: string; takes?: Takes } & (
  | { channel: 'home-assistant'; platform: PhonePlatform; notifyAction?: string; deviceId?: string }
  | { channel: 'speech'; speaker: string; language: string }
  | { channel: 'webhook' | 'slack'; url: string }
);

/** `PATCH /api/destinations/:id` → the Destination. `DELETE` removes one. */
export interface DestinationPatch {
  name?: string;
  takes?: Takes;
  /** Links a Home Assistant phone to a paired device; null unlinks it. Web Push leads until `role` says otherwise. */
  deviceId?: string | null;
  role?: 'lead' | 'fallback';
  platform?: PhonePlatform;
  notifyAction?: string | null;
  speaker?: string;
  language?: string;
  url?: string;
}

/**
 * `POST /api/destinations/:id/test` sends a real event there, whatever the policy says, and waits up to 12 s for word.
 * `confirmed`: the device showed it, or Home Assistant called back. `accepted`: a webhook or Slack took it, which is
 * all that they can say. `unconfirmed`: it was taken, and the word that should have come back did not.
 */
export interface TestResult {
  outcome: 'confirmed' | 'accepted' | 'unconfirmed' | 'failed';
  /** What happened and, unless it went well, what to check. */
  detail: string;
  eventId: string;
}

/** `GET /api/home-assistant`. `PATCH` takes `{webhookUrl: string | null}`, and is needed before a phone is added. */
export interface HomeAssistantSetup {
  /** The origin of the webhook, once one is set. */
  address?: string;
  /** It comes from `NOTIFY_HA_WEBHOOK_URL`, and cannot be changed here. */
  fromEnvironment: boolean;
  /** A fresh random id, for the automation and the end of the webhook's URL. */
  suggestedWebhookId: string;
  /** Each text with the place in Home Assistant's folder where it is pasted. */
  files: { path: string; purpose: string; text: string }[];
}

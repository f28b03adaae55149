import type { Level } from './event-types.ts';

export interface QuietHours {
  /** `HH:MM`, in the time zone of the general settings. They may span midnight. */
  from: string;
  to: string;
  exceptCritical: boolean;
}

/** `GET` and `PATCH /api/settings/policy`. In a patch, null puts a default back. Of each number, 0 means off. */
export interface PolicySettings {
  suppress: 'nothing' | 'everything' | Level[];
  /** Codes that a list of levels does not suppress. */
  exemptCodes: string[];
  /** Sends are recorded and not pushed. Decisions are pushed when the pause ends. */
  paused: boolean;
  /** With `paused`: when it ends by itself, in ISO 8601. `isPaused` judges the two together. */
  pausedUntil?: string;
  /** Whether a background session notifies only for failures and for what needs a person. */
  backgroundGate: boolean;
  quietHours?: QuietHours;
  /** The longest that a push waits while the owner is looking at its event. */
  presenceSeconds: number;
  /** An unanswered decision is pushed again after this long, `reminders` times. */
  remindAfterSeconds: number;
  reminders: number;
  /** Sends from one session in a minute, past which the rest fold into a summary. */
  foldAfter: number;
  /** The least time between two automatic alerts of one session and kind. */
  throttleSeconds: number;
  /** A turn that ends sooner is not worth a push. */
  minTurnSeconds: number;
}

export const defaultPolicy: PolicySettings = {
  suppress: 'nothing',
  exemptCodes: [],
  paused: false,
  backgroundGate: true,
  presenceSeconds: 20,
  remindAfterSeconds: 600,
  reminders: 1,
  foldAfter: 10,
  throttleSeconds: 60,
  minTurnSeconds: 120,
};

export function isPaused({ paused, pausedUntil }: PolicySettings, now: number): boolean {
  return paused && (pausedUntil === undefined || Date.parse(pausedUntil) > now);
}

/** The rules whose work is counted. */
export const countedRules = [
  'suppress',
  'pause',
  'background',
  'quiet-hours',
  'presence',
  'throttle',
  'fold',
  'short-turn',
] as const;
export type CountedRule = (typeof countedRules)[number];

/** `GET /api/policy/counts`: pushes since the hub's first start, one for each event and destination. */
export interface PolicyCounts {
  held: Record<CountedRule, number>;
  /** What the background gate would have held while it was off. */
  backgroundWouldHold: number;
}

/**
 * `POST /api/presence`. A page that is visible, and was used within `idleMs`, posts `active: true` every `repeatMs`
 * and whenever its view changes. It posts `active: false` when it is hidden or goes idle, which frees what it held.
 */
export interface PresenceReport {
  active: boolean;
  /** Narrow what the page shows to one session or one event. With neither, it shows all that arrives. */
  session?: string;
  event?: string;
}

export const presenceTiming = { repeatMs: 15_000, idleMs: 60_000, lifeMs: 35_000 } as const;

/**
 * The body of `POST /api/events/:id/snooze` and `…/extend`, for a pending decision; the reply is the event.
 * A snooze pushes it again after this long (0 ends the snooze), and moves a deadline that would come first.
 * An extension adds this long to the deadline.
 */
export interface PostponeRequest {
  seconds: number;
}

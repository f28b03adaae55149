import type { HubEvent } from './event.ts';
import type { AckLevel, HubSession } from './session.ts';

export interface InboxCounts {
  needsYou: number;
  /** Unseen events that do not need you, counted up to 1,000. */
  unread: number;
}

/** `GET /api/inbox`: all that the home screen shows, and where the feed goes on from. */
export interface Inbox {
  cursor: number;
  /** The hub's clock, for countdowns. */
  now: string;
  /** Every pending decision, then the other events that need you (the newest 500); each part oldest first. */
  needsYou: HubEvent[];
  /** Decisions that expired unanswered and are not yet seen. */
  missed: HubEvent[];
  /** The 200 most recently active, and every one with a pending decision. */
  sessions: HubSession[];
  counts: InboxCounts;
}

/**
 * One frame of the feed. On `GET /api/stream` the SSE id is `change`, the data is the event or session, and the
 * SSE event name is `session` for a session and absent for an event. The stream opens with a `ready` frame.
 */
export type Change = { change: number; event: HubEvent } | { change: number; session: HubSession };

/** The data of the stream's `ready` frame. */
export interface FeedReady {
  cursor: number;
}

/** `GET /api/changes?after=CURSOR&timeout=25`: the feed as a long poll. */
export interface ChangePage {
  changes: Change[];
  cursor: number;
}

/** Narrows a bulk action; with none of these it covers the whole inbox. */
export interface InboxScope {
  ids?: string[];
  session?: string;
  project?: string;
  /** Only events stored at or before this feed position, so that what arrived since is left alone. */
  upTo?: number;
}

/** `POST /api/inbox/seen`. Pending decisions are never marked; `glanced` also leaves all that needs you, and Missed. */
export interface SeenRequest extends InboxScope {
  level: AckLevel;
}

/** `POST /api/inbox/clear`. `history` takes only what is seen; neither takes what needs you or has live buttons. */
export interface ClearRequest extends InboxScope {
  what: 'informational' | 'history';
}

export interface BulkResult {
  changed: number;
  /** The ids in scope that the hub refused to touch. */
  kept: string[];
}

import type { NoticeParams } from './event.ts';

export const sessionStates = ['running', 'blocked', 'finished', 'failed'] as const;
export type SessionState = (typeof sessionStates)[number];

export interface SessionFacts {
  /** The agent's display name, such as "Claude Code". */
  agent?: string;
  project?: string;
  title?: string;
  host?: string;
  /** The cost line. */
  cost?: string;
  background?: boolean;
}

export interface SessionRef extends SessionFacts {
  id: string;
}

/** The body of `POST /api/sessions/:id`. */
export interface SessionReport extends SessionFacts {
  /** By the agent's clock, in ISO 8601 or epoch milliseconds. A report older than the last is ignored. */
  at: string | number;
  /** `running` starts a turn, unless `sameTurn` is set. */
  state?: SessionState;
  /** With `running`: the agent only goes on, which ends a blocked state and changes no other. */
  sameTurn?: boolean;
  /** The sender has told the owner itself, so this change creates no notice. */
  announced?: boolean;
  /**
   * Ignore this report if the session has a pending decision or an uncollected answer, and say in the reply's
   * `outstanding` whether it has. This saves a hook from listing them first.
   */
  unlessOutstanding?: boolean;
  /** Shapes the notice that a change to blocked, finished or failed creates. */
  notice?: { message?: string; params?: NoticeParams; shared?: string; delaySeconds?: number; quiet?: boolean };
}

/** Finished clears at a glance; blocked and failed only by engaging. */
export const ackLevels = ['glanced', 'engaged'] as const;
export type AckLevel = (typeof ackLevels)[number];

export interface HubSession extends SessionRef {
  /** `blocked` while it has a pending decision. */
  state: SessionState;
  change: number;
  /** The state that the owner has not seen yet. */
  attention?: Exclude<SessionState, 'running'>;
  pendingDecisions: number;
  /** Counted up to 100. */
  unseen: number;
  startedAt: string;
  stateAt: string;
  lastActivityAt: string;
  /** Only in the reply to a report with `unlessOutstanding`. */
  outstanding?: boolean;
  /** Set when it runs on a worker. */
  worker?: { name: string; online: boolean };
}

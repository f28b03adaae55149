export const alertKinds = ['error', 'stall', 'turn', 'compact', 'ctx', 'ask', 'cost', 'long'] as const;
export type AlertKind = (typeof alertKinds)[number];

export const defaultAlerts: AlertKind[] = ['error', 'turn', 'ask', 'cost', 'long'];

export const alertGlyphs: Record<AlertKind, string> = {
  error: '✗',
  stall: '◌',
  turn: '✓',
  compact: '⟳',
  ctx: '▲',
  ask: '?',
  cost: '$',
  long: '◌',
};

export interface Alert {
  kind: AlertKind;
  /** The same in every monitor that sees this event. */
  key: string | number;
  /** Except for `ask`, it holds nothing of the conversation but a tool's name, so that it may go to the hub. */
  text: string;
  /** The event behind it, for this terminal alone. */
  detail: string;
  url?: string;
}

/** Zero turns one off. */
export interface Thresholds {
  stallMs: number;
  longTurnMs: number;
  costStepUsd: number;
}

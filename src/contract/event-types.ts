export const levels = ['info', 'warning', 'critical'] as const;
export type Level = (typeof levels)[number];

interface TypeLook {
  /** Leads a push's title, where no picture can. */
  emoji: string;
  /** Material Design icon, as Home Assistant names it. */
  mdi: string;
  color: string;
  /** Android notification channel. */
  channel: string;
  level?: Level;
}

/** What `--type` selects. */
export const eventTypes = {
  deploy: { emoji: '🚀', mdi: 'mdi:rocket-launch', color: '#7c3aed', channel: 'Deploys' },
  code: { emoji: '💻', mdi: 'mdi:code-tags', color: '#2563eb', channel: 'Code' },
  build: { emoji: '🔨', mdi: 'mdi:hammer', color: '#b45309', channel: 'Builds' },
  git: { emoji: '🌿', mdi: 'mdi:source-branch', color: '#c2410c', channel: 'Git' },
  service: { emoji: '⚙️', mdi: 'mdi:server', color: '#0f766e', channel: 'Services' },
  ai: { emoji: '✨', mdi: 'mdi:creation', color: '#9333ea', channel: 'AI' },
  music: { emoji: '🎵', mdi: 'mdi:music', color: '#db2777', channel: 'Music' },
  media: { emoji: '🎬', mdi: 'mdi:movie-open', color: '#be185d', channel: 'Media' },
  research: { emoji: '🔎', mdi: 'mdi:magnify', color: '#4f46e5', channel: 'Research' },
  logs: { emoji: '📜', mdi: 'mdi:text-box-outline', color: '#64748b', channel: 'Logs' },
  dns: { emoji: '🌐', mdi: 'mdi:web', color: '#0e7490', channel: 'DNS' },
  auth: { emoji: '🔑', mdi: 'mdi:key', color: '#a16207', channel: 'Auth' },
  mail: { emoji: '✉️', mdi: 'mdi:email', color: '#0369a1', channel: 'Mail' },
  success: { emoji: '✅', mdi: 'mdi:check-circle', color: '#15803d', channel: 'Success' },
  error: { emoji: '🚨', mdi: 'mdi:alert-octagon', color: '#dc2626', channel: 'Errors', level: 'critical' },
  warn: { emoji: '⚠️', mdi: 'mdi:alert', color: '#d97706', channel: 'Warnings', level: 'warning' },
  backup: { emoji: '💾', mdi: 'mdi:backup-restore', color: '#4d7c0f', channel: 'Backups' },
} as const satisfies Record<string, TypeLook>;

export type EventType = keyof typeof eventTypes;
export const eventTypeNames = Object.keys(eventTypes) as [EventType, ...EventType[]];

export const importances = ['min', 'low', 'default', 'high', 'max'] as const;
export type Importance = (typeof importances)[number];

export function levelOfType(type: EventType | undefined): Level {
  const look: TypeLook | undefined = type && eventTypes[type];
  return look?.level ?? 'info';
}

export function outranks(level: Level, other: Level): boolean {
  return levels.indexOf(level) > levels.indexOf(other);
}

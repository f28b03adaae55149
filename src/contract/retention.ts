/** `GET` and `PATCH /api/settings/retention`. */
export interface RetentionSettings {
  /** Read history older than this is deleted. */
  readDays: number;
  maxEvents: number;
  /** Of events' text and all files together. */
  maxMegabytes: number;
}

export const defaultRetention: RetentionSettings = { readDays: 90, maxEvents: 100_000, maxMegabytes: 2048 };

/** The least and the most that each may be set to, in whole numbers. */
export const retentionRanges = {
  readDays: { min: 1, max: 36_500 },
  maxEvents: { min: 10, max: 100_000_000 },
  maxMegabytes: { min: 1, max: 10_000_000 },
} as const satisfies Record<keyof RetentionSettings, { min: number; max: number }>;

/** `GET /api/storage`: what counts against those limits. */
export interface StorageUse {
  events: number;
  bytes: number;
  oldestAt?: string;
}

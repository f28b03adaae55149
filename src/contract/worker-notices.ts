import type { Wording } from './notice-wording.ts';

export const workerNotices = {} satisfies Record<string, Wording>;

import type { Wording } from './notice-wording.ts';

export const agentNotices = {} satisfies Record<string, Wording>;

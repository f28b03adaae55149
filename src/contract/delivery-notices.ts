import type { Wording } from './notice-wording.ts';

export const deliveryNotices = {} satisfies Record<string, Wording>;

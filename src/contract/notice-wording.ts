import type { NoticeParams } from './event.ts';
import type { Language } from './settings.ts';

/** One notice in each language. Parameters come from the sender, so any of them may be missing. */
export type Wording = Record<Language, (params: Partial<NoticeParams>) => string>;

export const languages = ['en', 'pt-BR', 'es'] as const;
export type Language = (typeof languages)[number];

/** `GET` and `PATCH /api/settings/general`. */
export interface GeneralSettings {
  /** A BCP 47 tag. The hub's notices are worded in it if it is one of `languages`, else in English. */
  language?: string;
  /** IANA name. Like the language, it starts as that of the first device to pair. */
  timeZone?: string;
  /** Whether a session that finishes, fails or is blocked creates a notice. */
  lifecycleNotices: boolean;
}

export const defaultGeneralSettings: GeneralSettings = { lifecycleNotices: true };

import * as z from 'zod';

function isKnownToIntl(locale: string, timeZone?: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat(locale, { timeZone }));
  } catch {
    return false;
  }
}

export const languageSchema = z
  .string()
  .refine(
    (tag) => /^[a-z]{2,3}(-[a-z\d]{2,8}){0,4}$/i.test(tag) && isKnownToIntl(tag),
    'must be a language tag, as in pt-BR',
  );
export const timeZoneSchema = z
  .string()
  .max(64)
  .refine((timeZone) => isKnownToIntl('en', timeZone), 'must be a time zone, as in Europe/Paris');

export const generalPatchSchema = z.strictObject({
  language: languageSchema.nullish(),
  timeZone: timeZoneSchema.nullish(),
  lifecycleNotices: z.boolean().nullish(),
});

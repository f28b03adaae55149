import * as z from 'zod';

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const languageSchema = z
  .string()
  .regex(/^[a-z]{2,3}(-[a-z\d]{2,8}){0,4}$/i, 'must be a language tag, as in pt-BR');
export const timeZoneSchema = z.string().max(64).refine(isTimeZone, 'must be a time zone, as in Europe/Paris');

export const generalPatchSchema = z.strictObject({
  language: languageSchema.nullish(),
  timeZone: timeZoneSchema.nullish(),
  lifecycleNotices: z.boolean().nullish(),
});

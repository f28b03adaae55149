import * as z from 'zod';
import { type IdKind, idRule, isId } from '../ids.ts';
import { fitsBytes, fitsChars, formatBytes, limits } from '../limits.ts';

export function chars(max: number): z.ZodString {
  return z
    .string()
    .refine((text) => fitsChars(text, max), `is longer than the limit of ${max} characters`)
    .meta({ maxLength: max });
}

/** Past the limit, `check` refuses with 413. */
export function bytes(max: number): z.ZodString {
  return z.string().refine((text) => fitsBytes(text, max), {
    error: `is larger than the limit of ${formatBytes(max)}`,
    params: { tooLarge: true },
  });
}

export function filled(schema: z.ZodString): z.ZodString {
  return schema.refine((text) => text.trim() !== '', 'is empty');
}

export function isWebUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

export function idOf(kind: IdKind): z.ZodString {
  return z.string().refine((id) => isId(id, kind), idRule(kind));
}

export const webUrl = chars(limits.urlChars).refine(isWebUrl, 'must be an http or https URL');
export const shortText = chars(limits.titleChars);

/** The name of a device, token, worker or channel. */
export const nameSchema = filled(chars(limits.nameChars).trim()).refine(
  (name) => !/\p{Cc}/u.test(name),
  'holds a control character',
);

export const seconds = z.number().positive().max(limits.lifeSeconds, 'is longer than the limit of 365 days');

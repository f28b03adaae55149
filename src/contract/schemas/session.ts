import * as z from 'zod';
import { limits } from '../limits.ts';
import { ackLevels, type SessionReport, sessionStates } from '../session.ts';
import { bytes, chars, filled, shortText } from './text.ts';

const facts = {
  agent: shortText.optional(),
  project: shortText.optional(),
  title: shortText.optional(),
  host: shortText.optional(),
  cost: shortText.optional(),
  background: z.boolean().optional(),
};

export const sessionIdSchema = filled(shortText);
export const sessionRefSchema = z.strictObject({ id: sessionIdSchema, ...facts });
export const delaySchema = z.number().min(0).max(limits.lifeSeconds);

export const noticeParamsSchema = z
  .record(chars(limits.nameChars), z.union([chars(limits.urlChars), z.number()]))
  .refine((params) => Object.keys(params).length <= 16, 'has more than the limit of 16 entries');

export const reportSchema = z.strictObject({
  at: z.union(
    [z.iso.datetime({ offset: true }), z.number().min(0).max(8.64e15)],
    'must be ISO 8601 or epoch milliseconds',
  ),
  state: z.enum(sessionStates).optional(),
  sameTurn: z.boolean().optional(),
  announced: z.boolean().optional(),
  unlessOutstanding: z.boolean().optional(),
  ...facts,
  notice: z
    .strictObject({
      message: bytes(limits.messageBytes).optional(),
      params: noticeParamsSchema.optional(),
      shared: bytes(limits.messageBytes).optional(),
      delaySeconds: delaySchema.optional(),
      quiet: z.boolean().optional(),
    })
    .optional(),
}) satisfies z.ZodType<SessionReport>;

export const ackSchema = z.object({ level: z.enum(ackLevels).default('engaged') });

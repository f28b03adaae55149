import * as z from 'zod';
import { levels } from '../event-types.ts';
import { limits } from '../limits.ts';
import type { PostponeRequest } from '../policy.ts';
import { filled, shortText } from './text.ts';

const timeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a time of day, as in 07:30');
const upTo = (max: number): z.ZodInt => z.int().min(0).max(max);

const quietHours = z
  .strictObject({ from: timeOfDay, to: timeOfDay, exceptCritical: z.boolean().default(true) })
  .refine(({ from, to }) => from !== to, 'must end at another time than they start');

export const policyPatchSchema = z
  .strictObject({
    suppress: z
      .union(
        [z.enum(['nothing', 'everything']), z.array(z.enum(levels))],
        'must be "nothing", "everything" or a list of levels',
      )
      .nullish(),
    exemptCodes: z.array(filled(shortText.trim())).max(100).nullish(),
    paused: z.boolean().nullish(),
    pausedUntil: z.iso.datetime({ offset: true }).nullish(),
    backgroundGate: z.boolean().nullish(),
    quietHours: quietHours.nullish(),
    presenceSeconds: upTo(600).nullish(),
    remindAfterSeconds: upTo(7 * 86_400).nullish(),
    reminders: upTo(20).nullish(),
    foldAfter: upTo(1000).nullish(),
    throttleSeconds: upTo(86_400).nullish(),
    minTurnSeconds: upTo(86_400).nullish(),
  })
  // The end of an earlier pause must not end a new one.
  .transform((patch) => (patch.paused === undefined ? patch : { pausedUntil: null, ...patch }));

export const presenceSchema = z.strictObject({
  active: z.boolean(),
  session: shortText.optional(),
  event: shortText.optional(),
});

export const postponeSchema: z.ZodType<PostponeRequest> = z.strictObject({
  seconds: z.number().min(0).max(limits.lifeSeconds),
});

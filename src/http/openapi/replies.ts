// The shapes of replies, for the API's description alone: the hub does not check what it sends.
import * as z from 'zod';
import { type ErrorCode, errorStatus } from '../../contract/errors.ts';
import { channelNames, deliveryStatuses, eventKinds, eventStates, type HubEvent } from '../../contract/event.ts';
import { levels } from '../../contract/event-types.ts';
import { publishSchema } from '../../contract/schemas/publish.ts';

const time = z.iso.datetime();
const text = z.string();

const {
  timeoutSeconds: _timeout,
  ttlSeconds: _ttl,
  delaySeconds: _delay,
  dedupe: _dedupe,
  ...asPublished
} = publishSchema.shape;

const delivery = z.strictObject({
  channel: z.enum(channelNames),
  device: text.optional(),
  status: z.enum(deliveryStatuses),
  reason: text.optional(),
  at: time,
  dueAt: time.optional(),
});

export const eventSchema = z.strictObject({
  ...asPublished,
  id: text,
  kind: z.enum(eventKinds),
  state: z.enum(eventStates),
  seq: z.int().describe('Orders lists'),
  change: z.int().describe('Of two copies, the one with the higher is the newer'),
  title: text,
  message: text,
  level: z.enum(levels),
  url: text.describe('What a tap opens'),
  link: text.optional().describe("The sender's url"),
  assets: z.record(text, text).optional().describe('Signed URLs by name'),
  image: text.optional(),
  attachment: z.strictObject({ name: text, url: text }).optional(),
  createdAt: time,
  expiresAt: time.optional(),
  snoozedUntil: time.optional(),
  closedAt: time.optional(),
  seenAt: time.optional(),
  clearedAt: time.optional(),
  answer: z
    .strictObject({ choice: z.int(), label: text, text, values: z.record(text, z.unknown()) })
    .partial()
    .optional(),
  cancelled: z.strictObject({ by: z.enum(['agent', 'person']), reason: text.optional() }).optional(),
  needsYou: z.boolean(),
  verdict: z
    .strictObject({ action: z.enum(['send', 'hold', 'skip']), until: time.optional(), reason: text.optional() })
    .optional(),
  receipt: z.object({
    storedAt: time,
    deliveries: z.array(delivery),
    answeredAt: time.optional(),
    answeredBy: text.optional(),
    collectedAt: time.optional(),
    waiting: z.boolean().optional(),
  }),
} satisfies Record<keyof HubEvent, z.ZodType>);

export const errorSchema = z.object({
  error: z.object({ code: z.enum(Object.keys(errorStatus) as ErrorCode[]), message: text, path: text.optional() }),
});

export const ntfyErrorSchema = z.object({ code: z.int(), http: z.int(), error: text });

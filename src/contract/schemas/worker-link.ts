// What a hub and a sidecar say to each other. The hub makes every request, over TLS:
//   hello    who is there; it changes nothing
//   open     starts a link, and ends any earlier one, so that two hubs never collect at once
//   collect  a long-poll for the outbox's next items, and for what the sidecar wants to know
//   deliver  the items' results, and copies of events. Deliveries go one at a time, so the latest copy is the newest.
//   file     GET for the bytes of a queued file, by its item's `seq`; PUT for those of an answer's file, by its id
import * as z from 'zod';
import type { HubEvent } from '../event.ts';
import { limits, MB } from '../limits.ts';
import { chars } from './text.ts';

/** Raised when either side would misread the other. A new agent route needs no new protocol. */
export const linkProtocol = 1;
export const linkHeader = 'notify-link';
export const linkPaths = {
  hello: '/hello',
  open: '/link',
  collect: '/link/collect',
  deliver: '/link/deliver',
  file: '/link/files/:id',
} as const;

export const linkLimits = {
  /** How long a sidecar holds a `collect` that has nothing to tell. */
  holdMs: 12_000,
  batchItems: 256,
  /** A batch ends with the item that takes it past this. */
  batchBytes: MB,
  /** A body is JSON inside JSON, which at most doubles it. */
  replyBytes: 2 * (MB + limits.eventBodyBytes) + 2 * MB,
  wanted: 8,
  waits: 10_000,
} as const;

/** The routes of items that are not in the table of agent routes. */
export const fileRoute = 'file';
export const damageRoute = 'damage';

const count = z.int().min(0);
const ids = (max: number): z.ZodArray<z.ZodString> => z.array(chars(80)).max(max);

/** Its shape never changes, so that any hub can name any sidecar's version. */
export const helloSchema = z.object({
  protocol: z.int(),
  version: chars(limits.nameChars),
  queued: count.max(2 ** 30),
});
export type Hello = z.output<typeof helloSchema>;

export const openSchema = z.object({ link: chars(limits.nameChars), baseUrl: z.string() });

const itemSchema = z.object({
  /** Rises with each item of an outbox. */
  seq: count,
  route: chars(limits.nameChars),
  /** The event, session or file that it is about. */
  id: chars(limits.titleChars),
  /** JSON, which is parsed item by item so that a bad one fails alone. */
  body: z.string(),
  /** How long it has waited. The hub takes that off a deadline, so the two clocks need not agree. */
  ageMs: count.max(100 * limits.lifeSeconds * 1000),
  /** On a publish that its agent cancelled before any hub saw it. */
  withdrawn: z.object({ reason: z.string().max(limits.messageBytes).optional() }).optional(),
});
export type LinkItem = z.output<typeof itemSchema>;

export const fileBodySchema = z.object({ name: z.string(), size: count, sha256: z.string() });
export type FileBody = z.output<typeof fileBodySchema>;
export const damageBodySchema = z.object({ reason: chars(limits.urlChars) });

export const collectedSchema = z.object({
  items: z.array(itemSchema).max(linkLimits.batchItems),
  queued: helloSchema.shape.queued,
  /** Events that agents are waiting on. */
  waits: ids(linkLimits.waits),
  /** Events whose copies may be stale. */
  refresh: ids(linkLimits.batchItems),
  /** Events and files of which it has nothing. */
  wanted: ids(linkLimits.wanted),
});
export type Collected = z.output<typeof collectedSchema>;

const eventOutline = z.object({ id: z.string(), kind: z.string(), state: z.string(), receipt: z.object({}) });
/** A sidecar passes on whatever else an event holds, unread. */
export const copySchema = z.custom<HubEvent>((value) => eventOutline.safeParse(value).success);

const resultSchema = z.object({
  seq: count,
  status: z.int().min(200).max(499),
  /** As over HTTP, but an event lacks `fields` and `detail`. There is none for an item that was applied before. */
  body: z.custom<object>((value) => typeof value === 'object' && value !== null).optional(),
  setAside: z.boolean().optional(),
});
export type ItemResult = z.output<typeof resultSchema>;

export const deliverySchema = z.object({
  results: z.array(resultSchema).optional(),
  /** Without `fields` and `detail`, which never change. */
  changed: z.array(copySchema).optional(),
  whole: z.array(copySchema).optional(),
  /** Events and files that the sidecar asked for, and that the hub does not have for it. */
  unknown: z.array(z.string()).optional(),
});
export type LinkDelivery = z.output<typeof deliverySchema>;

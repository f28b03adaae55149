import * as z from 'zod';
import type { AgentWriteName } from '../agent-routes.ts';
import { defaults, limits } from '../limits.ts';
import { publishSchema } from './publish.ts';
import { ackSchema, reportSchema } from './session.ts';
import { bytes } from './text.ts';

const nothing = z.object({});

/** The body of each POST in the table of agent routes. */
export const agentWriteSchemas = {
  publish: publishSchema,
  cancel: z.strictObject({ reason: bytes(limits.messageBytes).optional() }),
  collected: nothing,
  report: reportSchema,
  ack: ackSchema,
  clear: nothing,
} satisfies Record<AgentWriteName, z.ZodType>;

export type AgentWriteBody<Name extends AgentWriteName> = z.output<(typeof agentWriteSchemas)[Name]>;

/** A longer wait is cut to the limit, since the client asks again anyway. */
export const waitQuerySchema = z.object({
  timeout: z.coerce
    .number('must be a number of seconds from 0')
    .min(0)
    .default(defaults.waitSeconds)
    .overwrite((timeout) => Math.min(timeout, limits.waitSeconds)),
});

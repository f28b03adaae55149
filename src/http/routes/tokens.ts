import * as z from 'zod';
import { createToken, revokeToken } from '../../actions/tokens.ts';
import type { AgentToken } from '../../contract/access.ts';
import { nameSchema } from '../../contract/schemas/text.ts';
import { iso } from '../../live/present.ts';
import { listTokens } from '../../store/queries/access.ts';
import type { TokenRow } from '../../store/schema/access.ts';
import { defineRoute, json, type Route } from '../route.ts';

function presentToken({ id, name, read, createdAt, lastUsedAt }: TokenRow): AgentToken {
  return { id, name, read, createdAt: iso(createdAt), lastUsedAt: iso(lastUsedAt) };
}

export const tokenRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/tokens',
    summary: 'List the agent tokens',
    who: ['admin', 'device'],
    handle: async ({ hub }) => ({ items: (await listTokens(hub.store.db)).map(presentToken) }),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/tokens',
    summary: 'Make an agent token, which is shown this once',
    who: ['admin', 'device'],
    body: z.strictObject({ name: nameSchema, read: z.boolean().default(false) }),
    async handle({ hub, caller, body, now }) {
      const { row, token } = await createToken(hub.store, caller, body, now);
      return json({ ...presentToken(row), token }, 201);
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/tokens/:id',
    summary: 'Revoke an agent token by name or id',
    who: ['admin', 'device'],
    async handle({ hub, caller, id, now }) {
      const token = await revokeToken(hub.store, caller, id, now);
      await hub.credentials.reload();
      return presentToken(token);
    },
  }),
];

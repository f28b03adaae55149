import type { Hub } from '../../hub.ts';
import { assertAllowed, identifyToken } from '../authenticate.ts';
import type { Caller } from '../credentials.ts';
import type { HubContext } from '../route.ts';
import { NtfyRefusal } from './refusal.ts';

/** In Basic the token is the password, with any user name, since many tools insist on one. */
function tokenIn(authorization: string): string | undefined {
  const [, scheme = '', value = ''] = /^(bearer|basic) +(\S+)$/i.exec(authorization.trim()) ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  const pair = Buffer.from(value, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

/** A device's cookie never counts here, so that no link or other site can publish in the owner's name. */
export async function authenticateNtfy(hub: Hub, { req }: HubContext): Promise<Caller> {
  const inQuery = req.query('auth') || req.query('authorization');
  const token = tokenIn(inQuery ? Buffer.from(inQuery, 'base64url').toString() : (req.header('authorization') ?? ''));
  if (!token) throw new NtfyRefusal('forbidden', 'publishing needs a token; `notify token create NAME` makes one');
  const caller = await identifyToken(hub, token);
  assertAllowed(caller, ['agent']);
  return caller;
}

import { getCookie } from 'hono/cookie';
import { serialize } from 'hono/utils/cookie';
import { sign } from '../actions/secrets.ts';
import type { CredentialKind } from '../contract/access.ts';
import { ApiError } from '../contract/errors.ts';
import type { Hub } from '../hub.ts';
import type { Caller } from './credentials.ts';
import { deviceBase, isOwnPage } from './request-address.ts';
import type { HubContext } from './route.ts';

const cookieSeconds = 400 * 86_400;

const credentialNames: Record<CredentialKind, string> = {
  agent: 'an agent token',
  reader: 'a token made with --read',
  device: 'a paired device',
  button: 'a button token',
  admin: 'the admin token',
};

/** Browsers share cookies between the ports of a host, so each hub has a name of its own. */
function cookieName({ signingKey }: Hub): string {
  return `notify_${sign(signingKey, 'cookie', '').slice(0, 8)}`;
}

export function setDeviceCookie(hub: Hub, context: HubContext, secret: string, baseUrl: string): void {
  const { protocol, pathname } = new URL(baseUrl);
  const options = {
    httpOnly: true,
    sameSite: 'Strict',
    secure: protocol === 'https:',
    path: pathname,
    maxAge: cookieSeconds,
  } as const;
  context.env.outgoing.setHeader('set-cookie', serialize(cookieName(hub), secret, options));
}

export function assertOwnPage(hub: Hub, context: HubContext): void {
  if (isOwnPage(hub.config, context.env.incoming)) return;
  throw new ApiError(
    'forbidden',
    'this request comes from another site; if that is your address for the hub, start it with `notify serve --public-url URL`',
  );
}

export function revoked(): ApiError {
  return new ApiError('unauthorized', 'this credential is unknown or was revoked; get a new token, or pair again');
}

async function identifyDevice(hub: Hub, context: HubContext): Promise<Caller> {
  const secret = getCookie(context, cookieName(hub));
  if (!secret)
    throw new ApiError('unauthorized', 'send a token as `Authorization: Bearer TOKEN`, or pair this browser');
  const device = await hub.credentials.identify(secret, 'cookie');
  if (!device?.baseUrl) throw revoked();
  const { method, headers } = context.env.incoming;
  // An origin of null is a sandboxed block, which may not even read.
  if (method !== 'GET' || headers.origin === 'null') assertOwnPage(hub, context);
  // An HTML block's <img> or <video> is sent with the cookie too, and must not call the API as the owner.
  if (!['empty', 'document'].includes(String(headers['sec-fetch-dest'] ?? 'empty'))) {
    throw new ApiError('forbidden', 'the API is not for embedding; a file is embedded by its signed URL');
  }
  if (hub.credentials.noteUse(device, Date.now())) setDeviceCookie(hub, context, secret, device.baseUrl);
  return { ...device, baseUrl: deviceBase(hub.config, context.env.incoming, device.baseUrl) };
}

export async function identifyToken(hub: Hub, token: string): Promise<Caller> {
  const caller = await hub.credentials.identify(token, 'token');
  if (!caller) throw revoked();
  hub.credentials.noteUse(caller, Date.now());
  return caller;
}

export function assertAllowed(caller: Caller, who: readonly CredentialKind[]): void {
  if (who.includes(caller.kind) || (caller.kind === 'reader' && who.includes('agent'))) return;
  const wanted = who.map((kind) => credentialNames[kind]).join(' or ');
  throw new ApiError('forbidden', `this needs ${wanted}, and was sent with ${credentialNames[caller.kind]}`);
}

/** Any other scheme in `Authorization` belongs to a proxy in front of the hub. */
export async function authenticate(hub: Hub, context: HubContext, who: readonly CredentialKind[]): Promise<Caller> {
  const token = /^bearer +(\S+)$/i.exec(context.env.incoming.headers.authorization ?? '')?.[1];
  const caller = await (token ? identifyToken(hub, token) : identifyDevice(hub, context));
  assertAllowed(caller, who);
  return caller;
}

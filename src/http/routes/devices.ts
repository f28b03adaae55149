import * as z from 'zod';
import { createPairingCode, pairDevice, revokeDevice } from '../../actions/devices.ts';
import type { Device, PairingCode } from '../../contract/access.ts';
import { baseOf } from '../../contract/base-url.ts';
import { languageSchema, timeZoneSchema } from '../../contract/schemas/settings.ts';
import { chars, nameSchema, webUrl } from '../../contract/schemas/text.ts';
import { iso } from '../../live/present.ts';
import { listDevices } from '../../store/queries/access.ts';
import type { DeviceRow } from '../../store/schema/access.ts';
import { assertOwnPage, setDeviceCookie } from '../authenticate.ts';
import { clientAddress } from '../request-address.ts';
import { defineRoute, type Route } from '../route.ts';

function presentDevice({ id, name, baseUrl, pairedAt, lastSeenAt }: DeviceRow): Device {
  return { id, name, baseUrl, pairedAt: iso(pairedAt), lastSeenAt: iso(lastSeenAt) };
}

/** The app names its own base, which alone knows a path that a proxy stripped. It must lie on the page's origin. */
function pairedFrom(
  origin: string | undefined,
  claimed: string | undefined,
  publicUrl: string | undefined,
): string | undefined {
  const base = [claimed, publicUrl].find((url) => url && new URL(url).origin === origin);
  return base ? baseOf(base) : origin;
}

export const deviceRoutes: Route[] = [
  defineRoute({
    method: 'POST',
    path: '/api/pairing-codes',
    summary: 'Make a single-use pairing code',
    who: ['admin', 'device'],
    async handle({ hub, caller, baseUrl, now }): Promise<PairingCode> {
      const { code, expiresAt } = await createPairingCode(hub.store, caller, now);
      return { code, url: `${baseUrl}/#pair=${code}`, expiresAt: iso(expiresAt) };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/pair',
    summary: 'Spend a pairing code, and get the device cookie',
    who: 'anyone',
    body: z.object({
      code: chars(64),
      name: nameSchema.default('Browser'),
      baseUrl: webUrl.optional(),
      // An odd locale must not stand between a person and pairing.
      language: languageSchema.optional().catch(undefined),
      timeZone: timeZoneSchema.optional().catch(undefined),
    }),
    async handle({ hub, context, body, baseUrl: fallback, now }) {
      const { incoming } = context.env;
      assertOwnPage(hub, context);
      const baseUrl = pairedFrom(incoming.headers.origin, body.baseUrl, hub.config.publicUrl) ?? fallback;
      const address = clientAddress(hub.config, incoming);
      const { device, cookie } = await pairDevice(hub.store, { ...body, baseUrl, address }, now);
      await Promise.all([hub.credentials.reload(), hub.store.settings.reload()]);
      setDeviceCookie(hub, context, cookie, baseUrl);
      return presentDevice(device);
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/devices',
    summary: 'List the paired devices',
    who: ['admin', 'device'],
    handle: async ({ hub }) => ({ items: (await listDevices(hub.store.db)).map(presentDevice) }),
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/devices/:id',
    summary: 'Revoke a device by name or id',
    who: ['admin', 'device'],
    async handle({ hub, caller, id, now }) {
      const device = await revokeDevice(hub.store, caller, id, now);
      await hub.credentials.reload();
      return presentDevice(device);
    },
  }),
];

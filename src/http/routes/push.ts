import { ECDH } from 'node:crypto';
import * as z from 'zod';
import { confirmDelivery } from '../../actions/confirm-delivery.ts';
import { findEvent } from '../../actions/find-event.ts';
import { subscribe, unsubscribe } from '../../actions/push-subscriptions.ts';
import { invalid } from '../../contract/errors.ts';
import type { PushKey } from '../../contract/push.ts';
import { chars, webUrl } from '../../contract/schemas/text.ts';
import { isPushEndpoint } from '../../delivery/channels/web-push.ts';
import { defineRoute, type Route } from '../route.ts';
import { readChanged } from './destinations.ts';

function isCurvePoint(key: string): boolean {
  try {
    return ECDH.convertKey(key, 'prime256v1', 'base64url').length === 65;
  } catch {
    return false;
  }
}

const keyOf = (bytes: number): z.ZodString =>
  chars(128).refine((key) => Buffer.from(key, 'base64url').length === bytes, `must be ${bytes} bytes in base64url`);

export const pushRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/push/key',
    summary: 'Read the VAPID public key',
    who: ['device', 'admin'],
    handle: ({ hub }): PushKey => ({ publicKey: hub.delivery.vapidKey }),
  }),
  defineRoute({
    method: 'POST',
    path: '/api/push/subscriptions',
    summary: "Set this device's push subscription",
    who: ['device'],
    body: z.object({
      endpoint: webUrl,
      keys: z.object({ p256dh: keyOf(65).refine(isCurvePoint, 'must be a point on P-256'), auth: keyOf(16) }),
    }),
    async handle({ hub, caller, body, now }) {
      if (!isPushEndpoint(hub.config, body.endpoint)) {
        const { origin } = new URL(body.endpoint);
        throw invalid('endpoint', `${origin} is not a known push service; to allow it, add it to NOTIFY_PUSH_ORIGINS`);
      }
      return readChanged(hub, await subscribe(hub.store, caller, body, now), now);
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/push/subscriptions',
    summary: 'Turn push off for this device',
    who: ['device'],
    async handle({ hub, caller, now }) {
      await unsubscribe(hub.store, caller, now);
      await hub.delivery.refresh();
      return {};
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/events/:id/shown',
    summary: 'Report that this device showed the push',
    who: ['device'],
    async handle({ hub, caller, id, now }) {
      await findEvent(hub.store, id);
      await confirmDelivery(hub.store, { deviceId: caller.id }, id, now);
      return {};
    },
  }),
];

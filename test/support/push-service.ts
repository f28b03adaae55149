// A stand-in for a browser vendor's push service. Like a real one, it refuses what breaks RFC 8030, 8291 or 8292.
import { createECDH, createPublicKey, randomBytes, verify } from 'node:crypto';
import ece from 'http_ece';
import { ok } from './api.ts';
import { createInbox, createScript, serveStandIn } from './stand-in.ts';

const maxBodyBytes = 4096;

function checkToken(header: string, origin: string) {
  const [, token, key] = /^vapid t=(\S+), ?k=(\S+)$/.exec(header) ?? [];
  if (!token) return { problem: 'MissingVapid' };
  const [head, claims, signature] = token.split('.');
  const point = Buffer.from(key, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'));
  const publicKey = createPublicKey({ key: { kty: 'EC', crv: 'P-256', x, y }, format: 'jwk' });
  const signed = Buffer.from(`${head}.${claims}`);
  const genuine = verify(
    'sha256',
    signed,
    { key: publicKey, dsaEncoding: 'ieee-p1363' },
    Buffer.from(signature, 'base64url'),
  );
  const { aud, exp, sub } = JSON.parse(Buffer.from(claims, 'base64url').toString());
  const reachable = /^(mailto:|https:)/.test(sub) && !/(localhost|\.local|\.invalid)(:\d+)?(\/|$)/.test(sub);
  return genuine && aud === origin && reachable ? { key, exp, sub } : { problem: 'BadJwtToken' };
}

export async function startPushService() {
  const endpoints = new Map();
  const tokens = new Map();

  function judge({ headers, body }, vapidKey) {
    const { authorization = '', ttl = '', urgency = 'normal' } = headers;
    const token = tokens.get(authorization) ?? checkToken(authorization, server.origin);
    tokens.set(authorization, token);
    const lifeSeconds = token.exp - Date.now() / 1000;
    if (token.problem || lifeSeconds <= 0 || lifeSeconds > 86_400) return [403, token.problem ?? 'BadJwtToken'];
    if (vapidKey && !Buffer.from(vapidKey, 'base64url').equals(Buffer.from(token.key, 'base64url'))) {
      return [403, 'VapidPkHashMismatch'];
    }
    if (!/^[1-9]\d*$/.test(ttl)) return [400, 'BadTtl'];
    if (!['very-low', 'low', 'normal', 'high'].includes(urgency)) return [400, 'BadUrgency'];
    if (headers.topic !== undefined) return [400, 'BadWebPushTopic'];
    if (headers['content-encoding'] !== 'aes128gcm') return [400, 'BadEncoding'];
    return body.length > maxBodyBytes ? [413, 'PayloadTooLarge'] : undefined;
  }

  const server = await serveStandIn((request, reply) => {
    const endpoint = endpoints.get(request.path);
    if (!endpoint) return reply(410, { reason: 'Unregistered' });
    if (endpoint.script.play(reply)) return;
    const refusal = judge(request, endpoint.vapidKey);
    if (refusal) {
      endpoint.refusals.push(refusal[1]);
      return reply(refusal[0], { reason: refusal[1] });
    }
    endpoint.take(request);
    reply(201);
  });

  function open(vapidKey: string | undefined, take) {
    const path = `/push/${randomBytes(16).toString('hex')}`;
    const [script, refusals] = [createScript(), [] as string[]];
    endpoints.set(path, { vapidKey, take, script, refusals });
    return { endpoint: server.origin + path, refusals, fail: script.fail, tries: script.tries };
  }

  /** A browser's subscription. Its pushes are decrypted when first read, which keeps that work out of a benchmark. */
  function subscribe(vapidKey?: string) {
    const ecdh = createECDH('prime256v1');
    const keys = { p256dh: ecdh.generateKeys('base64url'), auth: randomBytes(16).toString('base64url') };
    const inbox = createInbox();
    const opened = open(vapidKey, ({ headers, body }) => {
      let text: string;
      inbox.add({
        at: performance.now(),
        ttl: Number(headers.ttl),
        urgency: headers.urgency,
        subject: tokens.get(headers.authorization).sub,
        get text() {
          text ??= ece.decrypt(body, { version: 'aes128gcm', privateKey: ecdh, authSecret: keys.auth }).toString();
          return text;
        },
        get payload() {
          return JSON.parse(this.text);
        },
      });
    });
    return {
      ...opened,
      json: { endpoint: opened.endpoint, expirationTime: null, keys },
      received: inbox.items,
      next: inbox.next,
      /** The next push of one event. */
      pushOf: (id: string) => inbox.next(({ payload }) => payload.notification.data.id === id),
      ids: () => inbox.items.map(({ payload }) => payload.notification.data.id),
    };
  }

  return {
    origin: server.origin,
    stop: server.stop,
    subscribe,
    /** For a browser that holds its own keys: `deliver` gets each ciphertext. */
    relay: (vapidKey: string, deliver: (body: Buffer) => void) => open(vapidKey, ({ body }) => deliver(body)),
    /** Pairs a device with a hub and turns its push on. */
    async enrol(hub, name = 'Phone') {
      const device = await hub.pair(name);
      const subscription = subscribe((await ok(device.get('/api/push/key'))).publicKey);
      const destination = await ok(device.post('/api/push/subscriptions', subscription.json));
      return { ...subscription, device, destination };
    },
  };
}

export type PushService = Awaited<ReturnType<typeof startPushService>>;
export type EnrolledPhone = Awaited<ReturnType<PushService['enrol']>>;

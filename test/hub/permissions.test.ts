import { afterAll, beforeAll, expect, test } from 'vitest';
import { mintButtonToken } from '../../src/actions/button-token.ts';
import { routeTable } from '../../src/http/route-table.ts';
import { bearer } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';

const anyone = 'none wrong agent reader device button admin';
const agents = 'agent reader';
const owner = 'device admin';

/** Who may do what. It is written out here, apart from the routes, so that each new route needs a decision. */
const allowed = {
  'POST /api/events': agents,
  'GET /api/events/:id': `${agents} device`,
  'GET /api/events/:id/wait': agents,
  'POST /api/events/:id/cancel': `${agents} device`,
  'POST /api/events/:id/collected': agents,
  'POST /api/events/:id/answer': 'device button',
  'POST /api/events/:id/shown': 'device',
  'POST /api/events/:id/snooze': 'device',
  'POST /api/events/:id/extend': 'device',
  'POST /api/sessions/:id': agents,
  'POST /api/sessions/:id/ack': agents,
  'POST /api/sessions/:id/clear': agents,
  'GET /api/sessions/:id/outstanding': agents,
  'GET /api/sessions/:id': 'reader device',
  'PATCH /api/sessions/:id': 'device',
  'GET /api/events': 'reader device',
  'GET /api/inbox': 'reader device',
  'GET /api/stream': 'reader device',
  'GET /api/changes': 'reader device',
  'POST /api/inbox/seen': 'device',
  'POST /api/inbox/clear': 'device',
  'PUT /api/files/:id': `${agents} device`,
  'GET /api/files/:id': `${agents} device`,
  'GET /api/frame': anyone,
  'GET /api/form.schema.json': anyone,
  'POST /api/pair': anyone,
  'POST /api/pairing-codes': owner,
  'GET /api/devices': owner,
  'DELETE /api/devices/:id': owner,
  'GET /api/tokens': owner,
  'POST /api/tokens': owner,
  'DELETE /api/tokens/:id': owner,
  'GET /api/push/key': owner,
  'POST /api/push/subscriptions': 'device',
  'DELETE /api/push/subscriptions': 'device',
  'GET /api/destinations': owner,
  'POST /api/destinations': owner,
  'PATCH /api/destinations/:id': owner,
  'DELETE /api/destinations/:id': owner,
  'POST /api/destinations/:id/test': owner,
  'GET /api/home-assistant': owner,
  'PATCH /api/home-assistant': owner,
  // Its button token is in the body.
  'POST /api/home-assistant/callback': anyone,
  'GET /api/settings/policy': owner,
  'PATCH /api/settings/policy': owner,
  'GET /api/settings/general': owner,
  'PATCH /api/settings/general': owner,
  'GET /api/settings/retention': owner,
  'PATCH /api/settings/retention': owner,
  'GET /api/storage': owner,
  'GET /api/policy/counts': owner,
  'POST /api/presence': 'device',
  'GET /api/workers': owner,
  'POST /api/workers': owner,
  'DELETE /api/workers/:id': owner,
  'DELETE /api/workers/:id/set-aside': owner,
  'GET /api/audit': owner,
  'GET /api/me': `${agents} ${owner}`,
  'GET /healthz': anyone,
  'GET /api/openapi.json': anyone,
  'GET /api/backup': 'admin',
  'GET /metrics': 'admin',
  'GET /v1/health': anyone,
  'POST /': agents,
  'PUT /': agents,
  'POST /:topic': agents,
  'PUT /:topic': agents,
  'POST /:topic/:sequence': agents,
  'PUT /:topic/:sequence': agents,
  'DELETE /:topic/:sequence': agents,
  'PUT /:topic/:sequence/clear': agents,
  'PUT /:topic/:sequence/read': agents,
  'GET /:topic/publish': agents,
  'GET /:topic/send': agents,
  'GET /:topic/trigger': agents,
  'GET /:topic/auth': agents,
  // These only say that the hub takes no subscribers.
  'GET /:topic/json': anyone,
  'GET /:topic/sse': anyone,
  'GET /:topic/raw': anyone,
  'GET /:topic/ws': anyone,
  'OPTIONS /': anyone,
  'OPTIONS /:topic': anyone,
  'OPTIONS /:topic/:sequence': anyone,
  'OPTIONS /:topic/:sequence/clear': anyone,
  'OPTIONS /:topic/:sequence/read': anyone,
};

let hub: Awaited<ReturnType<typeof startTestHub>>;
let credentials: Record<string, Record<string, string>>;
let eventId: string;

beforeAll(async () => {
  hub = await startTestHub();
  const phone = await hub.pair();
  eventId = (await hub.ask()).id;
  const button = mintButtonToken(hub.parts().signingKey, { eventId, holderId: phone.id, choice: 0 });
  credentials = {
    none: {},
    wrong: bearer(hub.url, 'tk_wrong').headers,
    agent: hub.agent.headers,
    reader: hub.reader.headers,
    device: phone.headers,
    button: bearer(hub.url, button).headers,
    admin: hub.admin.headers,
  };
});
afterAll(() => hub.stop());

test('every route has a row, and every row a route', () => {
  expect(routeTable.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(Object.keys(allowed).sort());
});

test('every route lets in the credentials of its row, and no other', async () => {
  const admitted = await Promise.all(
    Object.keys(allowed).map(async (route) => {
      const [method, path] = route.split(' ');
      const url = `${hub.url}${path.replace(':id', eventId).replaceAll(':', '')}?timeout=0`;
      const kinds = [];
      for (const [kind, headers] of Object.entries(credentials)) {
        const response = await fetch(url, { method, headers });
        await response.body?.cancel();
        expect(response.status, `${route} with ${kind}`).toBeLessThan(500);
        if (![401, 403].includes(response.status)) kinds.push(kind);
      }
      return [route, kinds.join(' ')];
    }),
  );
  expect(Object.fromEntries(admitted)).toEqual(allowed);
});

import { equal } from 'node:assert/strict';
import { ok } from '../../test/support/api.ts';
import { agentRequests } from '../growth/agent-requests.ts';
import { type Feature, measureGrowth } from '../growth/compare.ts';
import { failedSession, formOf, newName, pendingAsk, publish, valuesFor } from '../growth/world.ts';

const reads: [path: string, grows: Feature[1], who?: 'admin'][] = [
  ['/api/inbox', 'pending decisions'],
  ['/api/sessions/session-1', 'events in the history'],
  ['/api/changes?after=500&timeout=0', 'events in the history'],
  ['/api/events?q=certificate+rollback&level=warning', 'events in the history'],
  ['/api/audit', 'events in the history'],
  ['/api/storage', 'events in the history'],
  ['/api/policy/counts', 'events in the history'],
  ['/api/destinations', 'events in the history'],
  ['/api/settings/policy', 'events in the history'],
  ['/api/openapi.json', 'events in the history'],
  ['/api/devices', 'devices'],
  ['/api/tokens', 'tokens'],
  ['/api/workers', 'workers'],
  ['/metrics', 'events in the history', 'admin'],
];

/** The phone's request about a new ask. */
function onAsk(action: string, body: object): Feature {
  return [
    action,
    'pending decisions',
    async (world) => {
      const id = await pendingAsk(world);
      return async () => {
        await ok(world.phone.post(`/api/events/${id}/${action}`, body));
        return () => world.agent.post(`/api/events/${id}/cancel`);
      };
    },
  ];
}

/** The phone's request about a session's events. */
function onSession(name: string, path: string, body: object): Feature {
  return [
    name,
    'events of the session',
    async (world, messages) => {
      const session = await failedSession(world, messages);
      return async () =>
        equal((await ok(world.phone.post(path, { ...body, session }))).changed >= messages.length, true);
    },
  ];
}

const answerForm: Feature[2] = async (world, fields) => {
  const [id, values] = [await publish(world, formOf(fields)), valuesFor(fields)];
  return () => ok(world.phone.post(`/api/events/${id}/answer`, { values }));
};

const features: Feature[] = [
  ...reads.map(
    ([path, grows, who]): Feature => [
      `\`GET ${path}\``,
      grows,
      (world) => () => ok((world.hub[who] ?? world.phone).get(path)),
    ],
  ),
  onAsk('answer', { choice: 0 }),
  onAsk('snooze', { seconds: 600 }),
  onAsk('extend', { seconds: 600 }),
  ['presence', 'pending decisions', (world) => () => ok(world.phone.post('/api/presence', { active: true }))],
  [
    'change the policy',
    'pending decisions',
    (world) => () => ok(world.phone.patch('/api/settings/policy', { presenceSeconds: 30 })),
  ],
  [
    'move a session to the background',
    'sessions in the history',
    (world) => () => ok(world.phone.patch('/api/sessions/session-1', { background: true })),
  ],
  [
    'pair a device',
    'devices',
    ({ hub }) =>
      async () => {
        const { id } = await hub.pair(newName());
        return () => ok(hub.admin.delete(`/api/devices/${id}`));
      },
  ],
  ...agentRequests,
  ['answer a form', 'fields', answerForm],
  ['answer a form', 'options', answerForm],
  onSession('mark as seen', '/api/inbox/seen', { level: 'engaged' }),
  onSession('clear informational', '/api/inbox/clear', { what: 'informational' }),
  ["ntfy's publish", 'message', (world, text) => () => ok(world.agent.post('/', { topic: 'builds', message: text }))],
  ["ntfy's attachment", 'file', (world, bytes) => () => ok(world.agent.call('PUT', '/builds?filename=a.mp4', bytes))],
];

export const measure = () => measureGrowth('HTTP', features);

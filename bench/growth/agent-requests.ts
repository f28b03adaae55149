// The agent's routes, which the hub and a sidecar both serve.
import { equal } from 'node:assert/strict';
import { ok } from '../../test/support/api.ts';
import type { Feature } from './compare.ts';
import { words } from './inputs.ts';
import {
  answeredAsk,
  answeredForm,
  answeredWithFile,
  failedSession,
  formOf,
  pendingAsk,
  publish,
  upload,
} from './world.ts';

/** A request about whatever `make` makes of the input. */
function about(make, method: string, path: string, check = (_body) => {}): Feature[2] {
  return async (world, input) => {
    const id = await make(world, input);
    const body = method === 'POST' ? {} : undefined;
    return async () => check(await ok(world.agent.call(method, path.replace(':id', id), body)));
  };
}

const isIn = (state: string) => (event) => equal(event.state, state);

/** Those that a sidecar also serves while its hub is away. */
export const agentWrites: Feature[] = [
  ['send', 'message', (world, message) => () => publish(world, { kind: 'send', message })],
  ['ask', 'message', (world, message) => () => pendingAsk(world, message)],
  ['form', 'fields', (world, fields) => () => publish(world, formOf(fields))],
  ['form', 'options', (world, fields) => () => publish(world, formOf(fields))],
  ['upload', 'file', (world, bytes) => () => upload(world.agent, bytes)],
  ['read an event', 'message', about(pendingAsk, 'GET', '/api/events/:id', isIn('pending'))],
  ['cancel', 'message', about(pendingAsk, 'POST', '/api/events/:id/cancel', isIn('cancelled'))],
  [
    'report a state',
    'events of the session',
    async (world, messages) => {
      const id = await failedSession(world, messages);
      return () => ok(world.agent.post(`/api/sessions/${id}`, { at: Date.now(), state: 'finished' }));
    },
  ],
  ['outstanding', 'events of the session', about(failedSession, 'GET', '/api/sessions/:id/outstanding')],
  ['ack', 'events of the session', about(failedSession, 'POST', '/api/sessions/:id/ack')],
  ['clear', 'events of the session', about(failedSession, 'POST', '/api/sessions/:id/clear')],
];

export const agentRequests: Feature[] = [
  ...['key', 'dedupe'].map(
    (name): Feature => [
      `send with \`${name}\``,
      'events in the history',
      (world) => () => publish(world, { kind: 'send', message: words(9), [name]: 'build' }),
    ],
  ),
  ...agentWrites,
  ['wait, for an ask', 'message', about(answeredAsk, 'GET', '/api/events/:id/wait', isIn('answered'))],
  ['wait, for a form', 'fields', about(answeredForm, 'GET', '/api/events/:id/wait', isIn('answered'))],
  ['collected', 'fields', about(answeredForm, 'POST', '/api/events/:id/collected')],
  [
    "download an answer's file",
    'file',
    async (world, bytes) => {
      const { answer } = await ok(world.agent.get(`/api/events/${await answeredWithFile(world, bytes)}/wait`));
      return async () => {
        const { agentUrl, agent } = world;
        const response = await fetch(`${agentUrl}/api/files/${answer.values.clip[0].id}`, { headers: agent.headers });
        let size = 0;
        for await (const chunk of response.body) size += chunk.length;
        equal(size, bytes.length);
      };
    },
  ],
];

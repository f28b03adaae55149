import { limits } from './limits.ts';

export interface AgentRoute {
  method: 'GET' | 'POST' | 'PUT';
  path: string;
  summary: string;
  /** What `:id` names. */
  subject?: 'event' | 'session' | 'file';
  maxBodyBytes?: number;
}

/**
 * The JSON routes of an agent. Hub and sidecar both mount this table, so the CLI has one client. A sidecar keeps each
 * POST in its outbox, and answers each GET from the copies that the hub pushed.
 */
export const agentRoutes = {
  publish: {
    method: 'POST',
    path: '/api/events',
    summary: 'Store a send, an ask or a form',
    maxBodyBytes: limits.eventBodyBytes,
  },
  read: { method: 'GET', path: '/api/events/:id', subject: 'event', summary: 'Read an event' },
  wait: { method: 'GET', path: '/api/events/:id/wait', subject: 'event', summary: 'Wait until an event closes' },
  cancel: { method: 'POST', path: '/api/events/:id/cancel', subject: 'event', summary: 'Cancel or decline' },
  collected: {
    method: 'POST',
    path: '/api/events/:id/collected',
    subject: 'event',
    summary: 'Report that the agent has the answer',
  },
  report: { method: 'POST', path: '/api/sessions/:id', subject: 'session', summary: "Report a session's state" },
  ack: { method: 'POST', path: '/api/sessions/:id/ack', subject: 'session', summary: 'Mark its attention seen' },
  clear: { method: 'POST', path: '/api/sessions/:id/clear', subject: 'session', summary: 'Withdraw its notice' },
  outstanding: {
    method: 'GET',
    path: '/api/sessions/:id/outstanding',
    subject: 'session',
    summary: 'List its pending decisions and uncollected answers',
  },
} as const satisfies Record<string, AgentRoute>;

type AgentRouteName = keyof typeof agentRoutes;
export type AgentWriteName = {
  [Name in AgentRouteName]: (typeof agentRoutes)[Name]['method'] extends 'POST' ? Name : never;
}[AgentRouteName];

/** Raw bytes: `PUT` with `?name=`, and `GET`. */
export const filePath = '/api/files/:id';

export function pathOf(template: string, id = ''): string {
  return template.replace(':id', () => encodeURIComponent(id));
}

import { addDestination, changeDestination, findDestination, removeDestination } from '../../actions/destinations.ts';
import { homeAssistantUrl } from '../../actions/home-assistant.ts';
import type { Destination, DestinationList } from '../../contract/destinations.ts';
import { ApiError } from '../../contract/errors.ts';
import { destinationPatchSchema, newDestinationSchema } from '../../contract/schemas/destinations.ts';
import { presentDestination } from '../../delivery/present-destination.ts';
import { testDestination } from '../../delivery/test-destination.ts';
import { vapidProblem } from '../../delivery/vapid.ts';
import type { Hub } from '../../hub.ts';
import { listDestinations } from '../../store/queries/destinations.ts';
import { defineRoute, json, type Route } from '../route.ts';

/** A destination just after a change, which is in force on this hub by the time this returns. */
export async function readChanged(hub: Hub, id: string, now: number, withSecret = false): Promise<Destination> {
  const [all] = await Promise.all([listDestinations(hub.store.db), hub.delivery.refresh()]);
  const row = findDestination(all, id);
  return { ...presentDestination(hub, row, all, now), secret: withSecret ? row.config.secret : undefined };
}

const who = ['device', 'admin'] as const;

export const destinationRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/destinations',
    summary: 'List the ways to reach the owner, with their health',
    who,
    async handle({ hub, now }): Promise<DestinationList> {
      const all = await listDestinations(hub.store.db);
      return {
        items: all.map((row) => presentDestination(hub, row, all, now)),
        vapidProblem: vapidProblem(hub.config),
      };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/destinations',
    summary: 'Add a Home Assistant phone, a speaker, a webhook or Slack',
    who,
    body: newDestinationSchema,
    async handle({ hub, caller, body, now }) {
      if (!('url' in body) && !homeAssistantUrl(hub.store, hub.config)) {
        throw new ApiError('conflict', "set Home Assistant's webhook URL first, in Settings or NOTIFY_HA_WEBHOOK_URL");
      }
      return json(await readChanged(hub, await addDestination(hub.store, caller, body, now), now, true), 201);
    },
  }),
  defineRoute({
    method: 'PATCH',
    path: '/api/destinations/:id',
    summary: 'Change a destination',
    who,
    body: destinationPatchSchema,
    async handle({ hub, caller, id, body, now }) {
      await changeDestination(hub.store, caller, id, body, now);
      return readChanged(hub, id, now);
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/api/destinations/:id',
    summary: 'Remove a destination',
    who,
    async handle({ hub, caller, id, now }) {
      await removeDestination(hub.store, caller, id, now);
      await Promise.all([hub.credentials.reload(), hub.delivery.refresh()]);
      return {};
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/destinations/:id/test',
    summary: 'Send a test, and wait for word of it',
    who,
    handle: ({ hub, id, now }) => testDestination(hub.store, id, now),
  }),
];

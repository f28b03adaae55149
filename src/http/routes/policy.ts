import { type Postponement, postpone } from '../../actions/postpone.ts';
import { reportPresence } from '../../actions/report-presence.ts';
import type { PolicyCounts } from '../../contract/policy.ts';
import { policyPatchSchema, postponeSchema, presenceSchema } from '../../contract/schemas/policy.ts';
import { policySettings } from '../../delivery/settings.ts';
import { readDeliveryCounts } from '../../store/queries/delivery-counts.ts';
import { presentClosing } from '../agent-writes.ts';
import { defineRoute, type Route } from '../route.ts';
import { settingsRoutes } from '../settings-routes.ts';

function postponeRoute(how: Postponement, summary: string): Route {
  return defineRoute({
    method: 'POST',
    path: `/api/events/:id/${how}`,
    summary,
    who: ['device'],
    body: postponeSchema,
    async handle(call) {
      const { hub, caller, id, body, now } = call;
      return presentClosing(hub, await postpone(hub.store, caller, id, { how, ...body }, now), call);
    },
  });
}

export const policyRoutes: Route[] = [
  ...settingsRoutes(policySettings, policyPatchSchema),
  defineRoute({
    method: 'GET',
    path: '/api/policy/counts',
    summary: 'Count the pushes that each rule has held',
    who: ['device', 'admin'],
    async handle({ hub }): Promise<PolicyCounts> {
      const { held, backgroundWouldHold } = await readDeliveryCounts(hub.store.db);
      return { held, backgroundWouldHold };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/presence',
    summary: 'Report what the owner is looking at',
    who: ['device'],
    body: presenceSchema,
    async handle({ hub, caller, body, now }) {
      await reportPresence(hub.store, caller.id, body, now);
      await hub.delivery.refresh();
      return {};
    },
  }),
  postponeRoute('snooze', 'Push a decision again later'),
  postponeRoute('extend', "Extend a decision's deadline"),
];

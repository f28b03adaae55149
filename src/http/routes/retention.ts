import * as z from 'zod';
import { measureStorage, retentionSettings } from '../../actions/apply-retention.ts';
import { retentionRanges } from '../../contract/retention.ts';
import { defineRoute, type Route } from '../route.ts';
import { settingsRoutes } from '../settings-routes.ts';

const limitSchemas = Object.entries(retentionRanges).map(([name, { min, max }]) => {
  const rule = `must be a whole number from ${min} to ${max}`;
  return [name, z.int(rule).min(min, rule).max(max, rule).nullish()];
});

export const retentionRoutes: Route[] = [
  ...settingsRoutes(retentionSettings, z.strictObject(Object.fromEntries(limitSchemas))),
  defineRoute({
    method: 'GET',
    path: '/api/storage',
    summary: 'Measure what counts against the retention limits',
    who: ['device', 'admin'],
    handle: ({ hub, now }) => measureStorage(hub.store, now),
  }),
];

// For the programs that watch a hub or call it: health, metrics and the API's description.
import type { Hub } from '../../hub.ts';
import { ping } from '../../store/queries/metrics.ts';
import { defineRoute, type Route } from '../route.ts';

const healthRoute = defineRoute({
  method: 'GET',
  path: '/healthz',
  summary: 'Answer 200 while the hub and its database are up',
  who: 'anyone',
  async handle({ hub }) {
    await ping(hub.store.db);
    return { ok: true };
  },
});

const scrapers = new WeakMap<Hub, () => Promise<Response>>();

const metricsRoute = defineRoute({
  method: 'GET',
  path: '/metrics',
  summary: 'Read the Prometheus metrics',
  who: ['admin'],
  async handle({ hub }) {
    const { createMetrics } = await import('../metrics.ts');
    const scrape = scrapers.get(hub) ?? createMetrics(hub);
    scrapers.set(hub, scrape);
    return scrape();
  },
});

let description: object | undefined;

const descriptionRoute = defineRoute({
  method: 'GET',
  path: '/api/openapi.json',
  summary: 'Describe this API in OpenAPI 3.1',
  who: 'anyone',
  async handle(): Promise<object> {
    const [{ describeApi }, { routeTable }] = await Promise.all([
      import('../openapi/describe.ts'),
      import('../route-table.ts'),
    ]);
    description ??= describeApi(routeTable);
    return description;
  },
});

export const operationRoutes: Route[] = [healthRoute, metricsRoute, descriptionRoute];

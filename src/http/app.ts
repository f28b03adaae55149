import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { ApiError } from '../contract/errors.ts';
import { limits } from '../contract/limits.ts';
import { assertStorable } from '../contract/parse-json.ts';
import { readJsonBody } from '../contract/read-body.ts';
import { check } from '../contract/schemas/check.ts';
import type { Hub } from '../hub.ts';
import { asRefusal } from './as-refusal.ts';
import { authenticate } from './authenticate.ts';
import { ownOrigin } from './request-address.ts';
import { type HubContext, json, type Route } from './route.ts';
import { routeTable } from './route-table.ts';
import { serveAppFile } from './static-files.ts';

function refuse(error: ApiError): Response {
  const { retryAfterSeconds } = error.details;
  return json(
    error.toBody(),
    error.status,
    retryAfterSeconds ? { 'retry-after': String(retryAfterSeconds) } : undefined,
  );
}

async function run(hub: Hub, route: Route, context: HubContext): Promise<Response> {
  const { incoming } = context.env;
  try {
    const caller = route.who === 'anyone' ? undefined : await authenticate(hub, context, route.who);
    const id = context.req.param('id') ?? '';
    const asked = route.query && context.req.query();
    if (id || asked) assertStorable({ ...asked, id });
    const query = route.query && check(route.query, asked);
    const body = route.body && check(route.body, await readJsonBody(incoming, route.maxBodyBytes ?? limits.bodyBytes));
    const baseUrl = hub.config.publicUrl ?? caller?.baseUrl ?? ownOrigin(hub.config, incoming);
    const result = await route.handle({
      hub,
      context,
      caller,
      id,
      body,
      query,
      baseUrl,
      filesUrl: caller?.baseUrl,
      now: Date.now(),
    });
    return result instanceof Response ? result : json(result, 200);
  } catch (error) {
    return refuse(asRefusal(hub, error, `${route.method} ${route.path}`));
  }
}

export function createApp(hub: Hub): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  // Paths that start with any topic would cost every other route Hono's fastest router, so they have an app behind it.
  const topics = new Hono<{ Bindings: HttpBindings }>();
  for (const route of routeTable) {
    (route.path.startsWith('/:') ? topics : app).on(route.method, route.path, (context) => run(hub, route, context));
  }
  app.notFound((context) => topics.fetch(context.req.raw, context.env));
  topics.notFound(async (context) => {
    const file = await serveAppFile(context);
    return (
      file ??
      refuse(new ApiError('not_found', `there is no ${context.req.method} route here; /api/openapi.json lists them`))
    );
  });
  return app;
}

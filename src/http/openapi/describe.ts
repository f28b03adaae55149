import * as z from 'zod';
import type { CredentialKind } from '../../contract/access.ts';
import { version } from '../../contract/version.ts';
import { ntfyRoutes } from '../ntfy/routes.ts';
import type { Route } from '../route.ts';
import { errorSchema, eventSchema, ntfyErrorSchema } from './replies.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const bearer = (description: string): object => ({ type: 'http', scheme: 'bearer', description });

const securitySchemes: Record<CredentialKind, object> = {
  agent: bearer('From `notify token create`'),
  reader: bearer('From `notify token create --read`'),
  admin: bearer('NOTIFY_ADMIN_TOKEN'),
  button: bearer('Carried by one button of one push'),
  device: { type: 'apiKey', in: 'cookie', name: 'notify_…', description: 'Set, and named, by POST /api/pair' },
};

const refer = (name: string): JsonSchema => ({ $ref: `#/components/schemas/${name}` });
const asJson = (schema: JsonSchema): object => ({ content: { 'application/json': { schema } } });

export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return described;
}

function parametersOf({ path, query }: Route): object[] {
  const { properties = {}, required = [] } = query ? jsonSchemaOf(query) : {};
  return [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
  ];
}

function successOf({ method, path }: Route): object {
  const event = asJson(refer('Event'));
  if (/^\/api\/events\/:id(?:\/(?:wait|answer|cancel|collected))?$/.test(path)) {
    return { 200: { description: 'The event', ...event } };
  }
  if (path !== '/api/events') return { '2XX': { description: 'Done' } };
  if (method === 'POST')
    return { 200: { description: 'A repeat', ...event }, 201: { description: 'Stored', ...event } };
  const page: JsonSchema = {
    type: 'object',
    properties: {
      items: { type: 'array', items: refer('Event') },
      next: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    },
  };
  return { 200: { description: "A page; `next` is the next page's `before`", ...asJson(page) } };
}

function describeRoute(route: Route): object {
  const { summary, who, body, path } = route;
  const isNtfy = ntfyRoutes.includes(route);
  // ntfy's routes check their tokens themselves.
  const openTo = isNtfy ? [{ agent: [] }, {}] : [];
  return {
    summary,
    tags: [isNtfy ? 'ntfy' : (/^\/api\/([a-z-]+)(?:\/|$)/.exec(path)?.[1] ?? 'hub')],
    security: who === 'anyone' ? openTo : who.map((kind) => ({ [kind]: [] })),
    parameters: parametersOf(route),
    requestBody: body && asJson(jsonSchemaOf(body)),
    responses: {
      ...successOf(route),
      default: { description: 'A refusal', ...asJson(refer(isNtfy ? 'NtfyError' : 'Error')) },
    },
  };
}

export function describeApi(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeRoute(route) };
  }
  const schemas = {
    Event: jsonSchemaOf(eventSchema),
    Error: jsonSchemaOf(errorSchema),
    NtfyError: jsonSchemaOf(ntfyErrorSchema),
  };
  // The address is relative to this document, so that it holds under any path.
  return {
    openapi: '3.1.0',
    info: { title: 'notify', version },
    servers: [{ url: '..' }],
    paths,
    components: { securitySchemes, schemas },
  };
}

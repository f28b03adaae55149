import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type * as z from 'zod';
import type { CredentialKind } from '../contract/access.ts';
import type { Hub } from '../hub.ts';
import type { Viewpoint } from '../live/present.ts';
import type { Caller } from './credentials.ts';

export type HubContext = Context<{ Bindings: HttpBindings }>;

/** `agent` includes `reader`. A route for `anyone` gets no caller, and checks by itself whatever stands for one. */
type Who = readonly CredentialKind[] | 'anyone';

/** One checked request. It is also the viewpoint from which its reply is presented. */
export interface Call<Body = unknown, Query = unknown, From = Caller> extends Viewpoint {
  hub: Hub;
  context: HubContext;
  caller: From;
  /** The path's `:id`. */
  id: string;
  body: Body;
  query: Query;
}

/** Routes are data, from which the app, its OpenAPI description and the test of who may do what are all made. */
export interface Route<Body = unknown, Query = unknown, Allowed extends Who = Who> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'OPTIONS';
  path: string;
  summary: string;
  who: Allowed;
  /** Without it the body is not read, and the handler may stream `context.env.incoming`. */
  body?: z.ZodType<Body>;
  maxBodyBytes?: number;
  query?: z.ZodType<Query>;
  /** Anything but a Response is sent as JSON with status 200. Throw an ApiError to refuse. */
  handle(call: Call<Body, Query, Allowed extends 'anyone' ? undefined : Caller>): Promise<object> | object;
}

export function defineRoute<Body, Query, const Allowed extends Who>(route: Route<Body, Query, Allowed>): Route {
  return route as Route;
}

export function json(body: object, status: number, headers?: Record<string, string>): Response {
  return new Response(JSON.stringify(body), {
    status,
    headers: { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers },
  });
}

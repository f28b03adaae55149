// ntfy's publish API. Its routes check their own credentials and word their own refusals, both in ntfy's way.
import { withdrawSequence } from '../../actions/sequences.ts';
import { ping } from '../../store/queries/metrics.ts';
import { asRefusal } from '../as-refusal.ts';
import { spendAllowance } from '../rate-limit.ts';
import { type Call, defineRoute, type Route } from '../route.ts';
import { uploadBody } from '../upload-body.ts';
import { authenticateNtfy } from './authenticate.ts';
import { checkTopic, isName, nameRule } from './message.ts';
import { readJsonRequest, readParameters } from './parameters.ts';
import { mintNtfyId, publishNtfy, unixSeconds } from './publish.ts';
import { NtfyRefusal } from './refusal.ts';

type OpenCall = Call<unknown, unknown, undefined>;

/** Any page may publish with a token that it holds. */
const anyOrigin = { 'access-control-allow-origin': '*' };

function reply(body: object, status: number, retryAfterSeconds?: number): Response {
  const headers = { 'content-type': 'application/json', 'cache-control': 'no-store', ...anyOrigin };
  return new Response(`${JSON.stringify(body)}\n`, {
    status,
    headers: retryAfterSeconds ? { ...headers, 'retry-after': String(retryAfterSeconds) } : headers,
  });
}

function openRoute(
  method: Route['method'],
  path: string,
  summary: string,
  run: (call: OpenCall) => Promise<object>,
): Route {
  return defineRoute({
    method,
    path,
    summary,
    who: 'anyone',
    async handle(call) {
      const { req, env } = call.context;
      // A mistyped path of the hub's own API gets that API's answer.
      if (req.path.startsWith('/api/')) return call.context.notFound();
      try {
        // Hono answers HEAD with the GET route, and link checkers send it.
        if (env.incoming.method === 'HEAD' || !Object.values(req.param()).every(isName)) {
          throw new NtfyRefusal('not_found', `there is no such route; a topic ${nameRule}`);
        }
        return reply(await run(call), 200);
      } catch (error) {
        const refusal =
          error instanceof NtfyRefusal ? error : NtfyRefusal.from(asRefusal(call.hub, error, `${method} ${path}`));
        return reply(refusal.toBody(), refusal.toBody().http, refusal.retryAfterSeconds);
      }
    },
  });
}

function agentRoute(
  method: Route['method'],
  path: string,
  summary: string,
  run: (call: Call) => Promise<object>,
): Route {
  return openRoute(method, path, summary, async (call) => {
    const caller = await authenticateNtfy(call.hub, call.context);
    await spendAllowance(call.hub.config, caller.id);
    return run({ ...call, caller });
  });
}

async function publishJson(call: Call): Promise<object> {
  const { topic, message, parameters } = await readJsonRequest(call.context);
  return publishNtfy(call, topic, parameters, [Buffer.from(message || 'triggered')]);
}

async function publishToTopic(call: Call): Promise<object> {
  const { req, env } = call.context;
  const body = uploadBody(env.incoming);
  const parameters = readParameters(call.context);
  parameters['sequence-id'] = req.param('sequence') ?? parameters['sequence-id'];
  return publishNtfy(call, req.param('topic') ?? '', parameters, body);
}

function withdraw(event: string): (call: Call) => Promise<object> {
  return async ({ hub, caller, context: { req }, now }) => {
    const sequence = { owner: caller.id, topic: checkTopic(req.param('topic') ?? ''), id: req.param('sequence') ?? '' };
    await withdrawSequence(hub.store, sequence, now);
    return { id: mintNtfyId(), sequence_id: sequence.id, time: unixSeconds(now), event, topic: sequence.topic };
  };
}

async function refuseSubscriber(): Promise<never> {
  throw new NtfyRefusal('not_found', 'this hub does not do ntfy subscriptions; use its app, or `notify watch`');
}

function preflight(path: string): Route {
  const headers = {
    ...anyOrigin,
    'access-control-allow-methods': 'GET, PUT, POST, DELETE',
    'access-control-allow-headers': '*, authorization',
  };
  return defineRoute({
    method: 'OPTIONS',
    path,
    summary: 'Let pages on other sites publish',
    who: 'anyone',
    handle: ({ context }) =>
      context.req.path.startsWith('/api/') ? context.notFound() : new Response(null, { headers }),
  });
}

const sequencePath = '/:topic/:sequence';
const clearPaths = [`${sequencePath}/clear`, `${sequencePath}/read`];

export const ntfyRoutes: Route[] = [
  openRoute('GET', '/v1/health', 'Answer 200 while the hub and its database are up', async ({ hub }) => {
    await ping(hub.store.db);
    return { healthy: true };
  }),
  ...(['POST', 'PUT'] as const).flatMap((method) => [
    agentRoute(method, '/', 'Publish a message given as JSON', publishJson),
    agentRoute(method, '/:topic', 'Publish the body as a message or a file', publishToTopic),
    agentRoute(method, sequencePath, 'Publish a message that replaces the last of its sequence', publishToTopic),
  ]),
  ...['publish', 'send', 'trigger'].map((verb) =>
    agentRoute('GET', `/:topic/${verb}`, 'Publish a message given in the query', publishToTopic),
  ),
  ...clearPaths.map((path) => agentRoute('PUT', path, 'Withdraw a message', withdraw('message_clear'))),
  agentRoute('DELETE', sequencePath, 'Withdraw a message', withdraw('message_delete')),
  agentRoute('GET', '/:topic/auth', 'Check a token', async () => ({ success: true })),
  ...['json', 'sse', 'raw', 'ws'].map((format) =>
    openRoute('GET', `/:topic/${format}`, 'Refuse a subscriber by name', refuseSubscriber),
  ),
  ...['/', '/:topic', sequencePath, ...clearPaths].map(preflight),
];

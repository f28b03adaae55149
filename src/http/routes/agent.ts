import type * as z from 'zod';
import { cancel } from '../../actions/close-event.ts';
import { findEvent, takesAnswer } from '../../actions/find-event.ts';
import { type AgentWriteName, agentRoutes } from '../../contract/agent-routes.ts';
import { invalid, unknownEvent } from '../../contract/errors.ts';
import { type AgentWriteBody, agentWriteSchemas, waitQuerySchema } from '../../contract/schemas/agent-writes.ts';
import { check } from '../../contract/schemas/check.ts';
import { sessionIdSchema } from '../../contract/schemas/session.ts';
import { presentEvent } from '../../live/present.ts';
import { listOutstanding, type StoredEvent } from '../../store/queries/read-events.ts';
import { presentClosing, writeAsAgent } from '../agent-writes.ts';
import { spendAllowance } from '../rate-limit.ts';
import { type Call, defineRoute, json, type Route } from '../route.ts';
import { whileOpen } from '../while-open.ts';

function writeRoute(name: AgentWriteName): Route {
  const route = agentRoutes[name];
  const aboutSession = 'subject' in route && route.subject === 'session';
  return defineRoute({
    ...route,
    who: name === 'cancel' ? ['agent', 'device'] : ['agent'],
    body: agentWriteSchemas[name] as z.ZodType<AgentWriteBody<AgentWriteName>>,
    async handle(call) {
      const { hub, caller, id, now } = call;
      if (aboutSession) check(sessionIdSchema, id);
      if (caller.kind === 'device') {
        const { reason } = call.body as AgentWriteBody<'cancel'>;
        return presentClosing(hub, await cancel(hub.store, { device: caller }, id, reason, now), call);
      }
      if (name === 'publish' || name === 'report') await spendAllowance(hub.config, caller.id);
      const { status, body } = await writeAsAgent(name, call);
      return json(body, status);
    },
  });
}

async function readOwn({ hub, caller, id }: Call): Promise<StoredEvent> {
  const event = await hub.waits.read(id);
  if (event?.owner !== caller.id) throw unknownEvent(id);
  return event;
}

/** Nothing of the event is held while the wait is parked, since a form may be megabytes. */
async function readIfClosed(call: Call): Promise<StoredEvent | undefined> {
  const event = await readOwn(call);
  if (!takesAnswer(event)) return event;
  call.hub.waits.noteOffer(event);
  return undefined;
}

export const agentRouteList: Route[] = [
  ...(Object.keys(agentWriteSchemas) as AgentWriteName[]).map(writeRoute),
  defineRoute({
    ...agentRoutes.read,
    who: ['agent', 'device'],
    async handle(call) {
      const owner = call.caller.kind === 'device' ? undefined : call.caller.id;
      return presentEvent(call.hub, await findEvent(call.hub.store, call.id, owner), call);
    },
  }),
  defineRoute({
    ...agentRoutes.wait,
    who: ['agent'],
    query: waitQuerySchema,
    async handle(call) {
      const { woken, end } = call.hub.waits.park(call.id, call.query.timeout * 1000);
      const event = await whileOpen(call, end, async () => {
        const closed = (await readIfClosed(call)) ?? (await woken);
        if (call.context.env.outgoing.destroyed) throw invalid('', 'the request was cut off');
        return closed ?? readOwn(call);
      });
      return presentEvent(call.hub, event, { ...call, now: Date.now() });
    },
  }),
  defineRoute({
    ...agentRoutes.outstanding,
    who: ['agent'],
    async handle(call) {
      const events = await listOutstanding(call.hub.store.db, call.caller.id, call.id);
      return { items: events.map((event) => presentEvent(call.hub, event, call)) };
    },
  }),
];

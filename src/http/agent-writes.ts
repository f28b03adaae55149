// What each POST in the table of agent routes does. A request and an item collected from an outbox both come here.
import { type Closing, cancel, collect } from '../actions/close-event.ts';
import { publish } from '../actions/publish.ts';
import { reportSession } from '../actions/report-session.ts';
import { ackSession, clearSession } from '../actions/tidy-inbox.ts';
import type { AgentWriteName } from '../contract/agent-routes.ts';
import { ApiError } from '../contract/errors.ts';
import type { HubEvent } from '../contract/event.ts';
import type { AgentWriteBody } from '../contract/schemas/agent-writes.ts';
import type { Core } from '../hub.ts';
import { type Presenting, presentEvent, presentJudged, presentSession, type Viewpoint } from '../live/present.ts';

export interface AgentWrite<Name extends AgentWriteName> extends Viewpoint {
  hub: Presenting;
  /** The token or worker. */
  caller: { id: string };
  id: string;
  body: AgentWriteBody<Name>;
  /** How long it waited in an outbox. */
  ageMs?: number;
}

export interface AgentReply {
  status: 200 | 201;
  body: object;
}

export function presentClosing(core: Core, { event, refusal }: Closing, viewpoint: Viewpoint): HubEvent {
  const presented = presentEvent(core, event, viewpoint);
  if (refusal) throw new ApiError('closed', `${event.id} is closed: ${refusal}`, { event: presented });
  return presented;
}

const done = (body: object): AgentReply => ({ status: 200, body });

const writes: { [Name in AgentWriteName]: (write: AgentWrite<Name>) => Promise<AgentReply> } = {
  async publish(write) {
    const { event, created } = await publish(write.hub.store, write.caller.id, write.body, write);
    return { status: created ? 201 : 200, body: presentJudged(write.hub, event, write, 'phone') };
  },
  async cancel(write) {
    const { hub, caller, id, body, now } = write;
    return done(presentClosing(hub, await cancel(hub.store, { owner: caller.id }, id, body.reason, now), write));
  },
  async collected(write) {
    return done(presentEvent(write.hub, await collect(write.hub.store, write.caller.id, write.id, write.now), write));
  },
  async report({ hub, caller, id, body, now }) {
    const session = await reportSession(hub.store, caller.id, id, body, now);
    return done({ ...presentSession(session), outstanding: session.outstanding });
  },
  ack: async ({ hub, caller, id, body, now }) => done(await ackSession(hub.store, caller.id, id, body.level, now)),
  clear: async ({ hub, caller, id, now }) => done(await clearSession(hub.store, caller.id, id, now)),
};

/** `write.body` has passed the route's schema. Calls of `publish` that are made in one turn commit together, in order. */
export function writeAsAgent<Name extends AgentWriteName>(name: Name, write: AgentWrite<Name>): Promise<AgentReply> {
  return writes[name](write);
}

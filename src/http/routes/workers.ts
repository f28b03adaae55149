import * as z from 'zod';
import { addWorker, dismissSetAside, removeWorker } from '../../actions/workers.ts';
import { ApiError } from '../../contract/errors.ts';
import { limits } from '../../contract/limits.ts';
import { chars, nameSchema } from '../../contract/schemas/text.ts';
import type { Hello } from '../../contract/schemas/worker-link.ts';
import { isLoopbackAddress, parseTicket, type Ticket } from '../../contract/worker-ticket.ts';
import { type Worker, workersPath } from '../../contract/workers.ts';
import type { Hub } from '../../hub.ts';
import { iso } from '../../live/present.ts';
import type { WorkerRow } from '../../store/schema/workers.ts';
import { Link, LinkError, versionProblem } from '../../workers/link.ts';
import { defineRoute, json, type Route } from '../route.ts';

const greetMs = 8000;
const loopback = "a loopback address, which reaches only the hub's own machine or a tunnel that starts there";
const loopbackAdvice = 'On another machine, run `notify sidecar --host 0.0.0.0` and use the ticket that it prints.';

function presentWorker(row: WorkerRow): Worker {
  const { id, name, address, online, queued, version, compatible } = row;
  return {
    id,
    name,
    address,
    online,
    addedAt: iso(row.addedAt),
    lastSeenAt: iso(row.lastSeenAt),
    queued,
    version,
    compatible,
    problem: row.problem ?? undefined,
    warning: isLoopbackAddress(address) ? `${address} is ${loopback}. ${loopbackAdvice}` : undefined,
    setAside: row.setAside.map(({ at, what, reason }) => ({ at, what, reason })),
  };
}

async function readWorker(hub: Hub, id: string): Promise<Worker> {
  const row = (await hub.workers.list()).find((worker) => worker.id === id);
  if (!row) throw new ApiError('not_found', 'the worker was removed meanwhile');
  return presentWorker(row);
}

async function greet(ticket: Ticket): Promise<Hello> {
  const link = new Link(ticket);
  const deadline = setTimeout(() => link.close(), greetMs);
  try {
    const hello = await link.hello();
    const problem = versionProblem(hello);
    if (problem) throw new LinkError(problem, 200);
    return hello;
  } catch (error) {
    const { message, status } = LinkError.from(error);
    const hint = !status && isLoopbackAddress(ticket.address) ? ` The ticket has ${loopback}. ${loopbackAdvice}` : '';
    throw new ApiError('invalid', `the hub cannot use the sidecar at ${ticket.address}: ${message}.${hint}`, {
      path: 'ticket',
    });
  } finally {
    clearTimeout(deadline);
    link.close();
  }
}

export const workerRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: workersPath,
    summary: 'List the workers',
    who: ['admin', 'device'],
    handle: async ({ hub }) => ({ items: (await hub.workers.list()).map(presentWorker) }),
  }),
  defineRoute({
    method: 'POST',
    path: workersPath,
    summary: "Connect to a sidecar and add it as a worker, or change a worker's address",
    who: ['admin', 'device'],
    body: z.strictObject({ name: nameSchema, ticket: chars(limits.urlChars) }),
    async handle({ hub, caller, body, baseUrl }) {
      const ticket = parseTicket(body.ticket);
      const found = { name: body.name, ticket, hello: await greet(ticket), baseUrl };
      const { id, created } = await addWorker(hub.store, caller, found, Date.now());
      await hub.workers.follow(id);
      // Another replica may be the one that connects, and the sidecar has just answered this one.
      return json({ ...(await readWorker(hub, id)), online: true, problem: undefined }, created ? 201 : 200);
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: `${workersPath}/:id`,
    summary: 'Remove a worker by name or id',
    who: ['admin', 'device'],
    async handle({ hub, caller, id, now }) {
      const worker = await removeWorker(hub.store, caller, id, now);
      await hub.workers.follow(worker.id);
      return presentWorker({ ...worker, online: false });
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: `${workersPath}/:id/set-aside`,
    summary: "Dismiss the list of a worker's refused requests",
    who: ['admin', 'device'],
    handle: async ({ hub, id }) => readWorker(hub, await dismissSetAside(hub.store, id)),
  }),
];

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventTypeNames } from '../../src/contract/event-types.ts';
import { mintId } from '../../src/contract/ids.ts';
import { ok } from '../../test/support/api.ts';
import { createMachine, type RunOptions } from '../../test/support/cli.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import type { TestSidecar } from '../../test/support/sidecar.ts';
import { startSidecarHere } from '../../test/support/sidecar-here.ts';
import { inParallel } from '../row.ts';
import { holdings, many, pick, words } from './inputs.ts';

export type World = Awaited<ReturnType<typeof startWorld>>;
type Client = World['agent'];

/** A hub that holds `times` the usual amount of everything, a paired phone, and a user's account on its machine. */
export async function startWorld(times: number) {
  const hub = await spawnHub({ env: { NOTIFY_RATE_LIMIT: '0' } });
  const machine = createMachine({ NOTIFY_HOME: hub.home });
  const stops: (() => Promise<unknown>)[] = [hub.stop, machine.close];
  const phone = await hub.pair();
  const count = (what: keyof typeof holdings): number => times * holdings[what];

  const sessions = many(count('sessions in the history'), (at) => ({
    id: `session-${at}`,
    title: words(4),
    project: `project-${at % (3 * times)}`,
    background: at % 5 === 4,
  }));
  await inParallel(count('events in the history'), async (at) => {
    const event = { title: words(4), message: words(5 + (at % 60)), session: pick(sessions) };
    if (at % 20) return hub.send({ ...event, type: pick(eventTypeNames) });
    return ok(phone.post(`/api/events/${(await hub.ask(event)).id}/answer`, { choice: 0 }));
  });
  await inParallel(count('pending decisions'), () =>
    hub.ask({ message: words(12), session: pick(sessions), timeoutSeconds: 3600 }),
  );
  await inParallel(count('tokens'), (at) => hub.createAgent(`agent-${at}`));
  for (let at = 1; at < count('devices'); at++) await hub.pair(`Tablet ${at}`);
  for (let at = 0; at < count('workers'); at++) {
    const { ticket, stop } = await startSidecarHere();
    stops.push(stop);
    await ok(hub.admin.post('/api/workers', { name: `worker-${at}`, ticket }));
  }
  // A search waits for the index to catch up.
  await ok(phone.get('/api/events?q=deploy'));

  return {
    hub,
    phone,
    machine,
    /** Where an agent's requests go: the hub, or a sidecar. */
    agent: hub.agent,
    agentUrl: hub.url,
    onStop: (stop: () => Promise<unknown>) => stops.push(stop),
    async stop() {
      for (const stop of stops.toReversed()) await stop();
    },
  };
}

/** The world as an agent on a worker sees it. */
export function through(world: World, { agent, outboxUrl, machine, stop }: TestSidecar): World {
  world.onStop(stop);
  return { ...world, agent, agentUrl: outboxUrl, machine };
}

let names = 0;
export const newName = (): string => `new-${names++}`;

/** The stdout of a command that must exit 0. */
export async function notify({ machine }: Pick<World, 'machine'>, args: string[], options?: RunOptions) {
  const { code, stdout, stderr } = await machine.run(args, options);
  if (code !== 0) throw new Error(`notify ${args[0]} exited ${code}: ${stderr}`);
  return stdout;
}

/** Resolves once a command that goes on running has printed this, to the function that stops it. */
export function untilPrinted({ machine }: Pick<World, 'machine'>, args: string[], text: string, options?: RunOptions) {
  const running = machine.start(args, options);
  return new Promise<() => Promise<unknown>>((resolve, reject) => {
    const look = (): unknown =>
      (running.stdout + running.stderr).includes(text) && resolve(() => running.stop('SIGKILL'));
    setTimeout(() => reject(new Error(`notify ${args[0]} never printed ${text}: ${running.stderr}`)), 10_000).unref();
    running.child.stdout.on('data', look);
    running.child.stderr.on('data', look);
    running.exited.then(({ code, stderr }) => reject(new Error(`notify ${args[0]} exited ${code}: ${stderr}`)));
  });
}

export const publish = async ({ agent }: World, event: object): Promise<string> =>
  (await ok(agent.post('/api/events', event))).id;

const askOf = (message = words(12)) => ({ kind: 'ask', message, options: ['Yes', 'No'] });
export const pendingAsk = (world: World, message?: string) => publish(world, askOf(message));
export const formOf = (fields: object[]) => ({ kind: 'form', title: words(4), fields });

export async function upload(client: Client, bytes: Buffer): Promise<string> {
  return (await ok(client.call('PUT', `/api/files/${mintId('file')}?name=clip.mp4`, bytes))).id;
}

/** An answer to every field that takes text or several options. */
export function valuesFor(fields): Record<string, unknown> {
  const given = fields.flatMap(({ key, type, options }) => {
    if (type === 'multiselect') return [[key, options.map(({ value }) => value)]];
    return type.startsWith('text') ? [[key, words(12)]] : [];
  });
  return Object.fromEntries(given);
}

/** Publishes a decision and answers it. */
async function answered(world: World, decision: object, answer: object): Promise<string> {
  const id = await publish(world, decision);
  await ok(world.phone.post(`/api/events/${id}/answer`, answer));
  return id;
}

export const answeredAsk = (world: World, text: string) => answered(world, { ...askOf(), other: true }, { text });
export const answeredForm = (world: World, fields: object[]) =>
  answered(world, formOf(fields), { values: valuesFor(fields) });
export const answeredWithFile = async (world: World, bytes: Buffer) =>
  answered(world, formOf([{ key: 'clip', type: 'file' }]), { values: { clip: [await upload(world.phone, bytes)] } });

/** A session that has sent these messages and then failed, none of which has been seen. */
export async function failedSession(world: World, messages: string[]): Promise<string> {
  const session = { id: newName() };
  await inParallel(messages.length, (at) => publish(world, { kind: 'send', message: messages[at], session }));
  await ok(world.agent.post(`/api/sessions/${session.id}`, { at: Date.now(), state: 'failed' }));
  return session.id;
}

/** Saves a file in the project's folder, and returns its path. */
export function saved({ machine }: Pick<World, 'machine'>, name: string, content: string | Buffer): string {
  const path = join(machine.cwd, name);
  writeFileSync(path, content);
  return path;
}

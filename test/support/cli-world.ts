import { expect, inject } from 'vitest';
import { ok } from './api.ts';
import { createMachine } from './cli.ts';
import { spawnHub } from './hub-process.ts';
import { startWorker } from './sidecar.ts';

export type CliWorld = Awaited<ReturnType<typeof startCliWorld>>;

/**
 * `notify serve`, a paired device, and the machine that an agent works on: the hub's own, or a worker with a sidecar
 * when the test project says so. Either way its commands need no settings.
 */
export async function startCliWorld(hubEnv: Record<string, string> = {}) {
  const hub = await spawnHub({ env: hubEnv });
  const phone = await hub.pair();
  const operator = createMachine({ NOTIFY_HOME: hub.home });
  const machine = inject('route') === 'sidecar' ? (await startWorker(hub)).machine : operator;

  /** The event as the phone sees it, once it has reached the hub. */
  async function seen(id: string) {
    await expect.poll(async () => (await phone.get(`/api/events/${id}`)).status).toBe(200);
    return ok(phone.get(`/api/events/${id}`));
  }

  /** The newest listed event that matches, once there is one. */
  async function find(matches: (event) => unknown) {
    const look = async () => (await ok(phone.get('/api/events'))).items.find(matches);
    await expect.poll(look).toBeDefined();
    return look();
  }

  return {
    hub,
    phone,
    machine,
    /** The hub's machine, for admin commands. */
    operator,
    seen,
    find,
    /** Runs `send`, `ask --background` or `form`, and returns the event as the phone sees it. */
    publish: async (args: string[], options?) => seen((await machine.json([...args, '--json'], options)).id),
    async answer(id: string, body: unknown) {
      await seen(id);
      return ok(phone.post(`/api/events/${id}/answer`, body));
    },
    async stop() {
      await Promise.all([machine.close(), operator.close()]);
      await hub.stop();
    },
  };
}

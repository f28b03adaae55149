import { bearer, ok } from './api.ts';
import { createMachine, type Machine } from './cli.ts';

export type TestSidecar = Awaited<ReturnType<typeof startSidecar>>;

/** The built `notify sidecar` on a machine, whose commands then go through it. Closing the machine ends it. */
export async function startSidecar(machine: Machine = createMachine(), flags: string[] = []) {
  let running: ReturnType<Machine['start']>;

  async function start(env = {}) {
    running = machine.start(['sidecar', '--port', '0', '--json', ...flags], { env });
    await new Promise((ready, fail) => {
      running.child.stdout.on('data', () => running.stdout.includes('\n') && ready(undefined));
      running.exited.then(({ code, stderr }) => fail(new Error(`the sidecar exited with ${code}:\n${stderr}`)));
    });
    return JSON.parse(running.stdout);
  }

  const access: { outboxUrl: string; outboxToken: string; ticket: string } = await start();
  const agent = bearer(access.outboxUrl, access.outboxToken);
  return {
    ...access,
    machine,
    /** A client with the local token. */
    agent,
    /** Starts it again after `kill`, and resolves to its first line. */
    start,
    kill: (signal: NodeJS.Signals = 'SIGKILL') => running.stop(signal),
    pid: () => running.child.pid,
    log: () => running.stderr,
    status: async () => (await ok(agent.get('/api/me'))).sidecar,
    stop: () => machine.close(),
  };
}

/** A sidecar that the hub is connected to. */
export async function startWorker(hub: { admin }, machine?: Machine, name = 'laptop') {
  const sidecar = await startSidecar(machine);
  const { id } = await ok(hub.admin.post('/api/workers', { name, ticket: sidecar.ticket }));
  return { ...sidecar, id, name };
}

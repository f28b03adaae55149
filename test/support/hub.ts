import { rmSync } from 'node:fs';
import { inject } from 'vitest';
import { readConfig } from '../../src/config.ts';
import { startHub } from '../../src/hub.ts';
import { clientsOf, createHome } from './hub-home.ts';
import { onServer } from './on-server.ts';

/** A hub in this process, from source, on the store of the test project. `spawnHub` runs the built one. */
export async function startTestHub(env: Record<string, string> = {}) {
  const needsServer = inject('store') === 'postgres' && !env.NOTIFY_DATABASE_URL;
  const settings = {
    NOTIFY_PORT: '0',
    NOTIFY_LOG_LEVEL: 'error',
    ...(needsServer && (await onServer())),
    ...env,
  };
  const home = createHome(!settings.NOTIFY_DATABASE_URL);
  let running = await startHub(readConfig(home, settings));
  settings.NOTIFY_PORT = new URL(running.url).port;
  return {
    ...clientsOf(home, settings),
    settings,
    /** The hub's own parts, for tests that call an action or run a job. */
    parts: () => running.hub,
    /** Stops the hub and starts it again on the same port and data. */
    async restart(meanwhile?: () => Promise<unknown>) {
      await running.stop();
      await meanwhile?.();
      running = await startHub(readConfig(home, settings));
    },
    async stop() {
      await running.stop();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

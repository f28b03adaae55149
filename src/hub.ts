import { mkdirSync } from 'node:fs';
import { mintSecret } from './actions/secrets.ts';
import type { Config } from './config.ts';
import { type Delivery, startDelivery } from './delivery/delivery.ts';
import { Credentials } from './http/credentials.ts';
import { listen } from './http/server.ts';
import { startJobs } from './jobs/start-jobs.ts';
import { Waits } from './live/waits.ts';
import { ensureAdminToken, saveLocalHub } from './local-access.ts';
import { createLog, type Log } from './log.ts';
import { assertMarkedStore, markServer } from './store/server-mark.ts';
import { patchSection, type Section } from './store/settings.ts';
import { openStore, type Store } from './store/store.ts';
import { startWorkers, type Workers } from './workers/workers.ts';

/** What every part of the hub stands on. */
export interface Core {
  /** `publicUrl` is the one given, else the one remembered. */
  config: Config;
  log: Log;
  store: Store;
  /** Signs button tokens and file URLs. All replicas share it. */
  signingKey: string;
  waits: Waits;
}

export interface Hub extends Core {
  credentials: Credentials;
  delivery: Delivery;
  workers: Workers;
}

export interface RunningHub {
  hub: Hub;
  /** Where this machine reaches it. */
  url: string;
  stop(): Promise<void>;
}

const address: Section<{ publicUrl?: string }> = { name: 'address', defaults: {} };

async function rememberPublicUrl(store: Store, given: string | undefined): Promise<string | undefined> {
  const { publicUrl } = store.settings.get(address);
  if (given && given !== publicUrl)
    await store.writer.write((tx) => patchSection(tx, address.name, { publicUrl: given }));
  return given ?? publicUrl;
}

export async function startHub(given: Config): Promise<RunningHub> {
  const log = createLog(given.logLevel);
  mkdirSync(given.home, { recursive: true, mode: 0o700 });
  assertMarkedStore(given);
  const store = await openStore(given, log);

  const stops = [store.close];
  const started = <Part extends { stop(): Promise<void> }>(part: Part): Part => {
    stops.push(() => part.stop());
    return part;
  };
  const stop = async (): Promise<void> => {
    for (const stopPart of stops.splice(0).reverse()) await stopPart();
  };

  try {
    const config = { ...given, publicUrl: await rememberPublicUrl(store, given.publicUrl) };
    const signingKey = await store.settings.ensure('signing-key', () => mintSecret(''));
    const core: Core = { config, log, store, signingKey, waits: started(new Waits(store, log)) };
    const credentials = new Credentials(core, ensureAdminToken(config));
    const delivery = started(await startDelivery(core));
    const workers = started(await startWorkers({ ...core, delivery }));
    const hub: Hub = { ...core, credentials, delivery, workers };
    started(startJobs(hub));
    const server = started(await listen(hub));
    if (config.databaseUrl) markServer(config.home);
    await saveLocalHub(store, config.home, server.url);
    server.open();
    log.info({ url: server.url, publicUrl: config.publicUrl, store: store.kind }, 'the hub is ready');
    return { hub, url: server.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

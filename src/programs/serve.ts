import { readConfig } from '../config.ts';
import { startHub } from '../hub.ts';
import { listDevices } from '../store/queries/access.ts';

interface Serving {
  url: string;
  publicUrl?: string;
  devicesPaired: number;
  /** Resolves when the hub has stopped on SIGTERM or SIGINT. */
  stopped: Promise<void>;
}

export async function serve({ home, publicUrl }: { home: string; publicUrl?: string }): Promise<Serving> {
  // PGlite creates its files with mode 0666.
  process.umask(0o077);
  const config = readConfig(home, publicUrl ? { ...process.env, NOTIFY_PUBLIC_URL: publicUrl } : process.env);
  const { hub, url, stop } = await startHub(config).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOSPC' && error.code !== 'EDQUOT') throw error;
    throw new Error(`the disk of ${home} is full, and nothing is lost: free some space and start the hub again`);
  });
  const signalled = new Promise<string>((resolve) => {
    process.once('SIGTERM', resolve).once('SIGINT', resolve);
  });
  const stopped = signalled.then(async (signal) => {
    await stop();
    hub.log.info({ signal }, 'the hub has stopped');
  });
  return { url, publicUrl: hub.config.publicUrl, devicesPaired: (await listDevices(hub.store.db)).length, stopped };
}

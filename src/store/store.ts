import type { Db, Driver, StoreLog } from './driver.ts';
import { Settings } from './settings.ts';
import { Signals } from './signals.ts';
import { Writer } from './writer.ts';

export interface Store {
  kind: Driver['kind'];
  /** For reads, and for writes that the feed does not show. */
  db: Db;
  /** Every change that the feed shows goes through here. */
  writer: Writer;
  signals: Signals;
  settings: Settings;
  assertRoom(): void;
  close(): Promise<void>;
}

export interface StorePlace {
  home: string;
  databaseUrl?: string;
}

/** Loads only the driver in use: PGlite's code alone would cost a hub on PostgreSQL its memory budget. */
async function openDriver({ home, databaseUrl }: StorePlace, signals: Signals, log: StoreLog): Promise<Driver> {
  if (databaseUrl) return (await import('./server.ts')).openServer(databaseUrl, signals, log);
  return (await import('./embedded/open.ts')).openEmbedded(home, log);
}

export async function openStore(place: StorePlace, log: StoreLog): Promise<Store> {
  const signals = new Signals();
  const driver = await openDriver(place, signals, log);
  const writer = new Writer(driver, signals);
  const settings = new Settings(driver.db);
  await settings.reload();
  signals.on('settings', () => {
    settings.reload().catch((err: unknown) => log.warn({ err }, 'could not reload the settings'));
  });
  return {
    kind: driver.kind,
    db: driver.db,
    writer,
    signals,
    settings,
    assertRoom: driver.assertRoom,
    async close() {
      await writer.idle();
      await driver.close();
    },
  };
}

import { eq } from 'drizzle-orm';
import type { Db } from './driver.ts';
import { settings } from './schema/access.ts';
import type { Tx } from './writer.ts';

export interface Section<Values extends object> {
  name: string;
  defaults: Values;
}

/** This hub's copy of the settings table, so that reading a setting runs no query. */
export class Settings {
  readonly #db: Db;
  #stored = new Map<string, unknown>();
  #merged = new Map<string, object>();
  #loads = 0;
  #newestLoad = 0;

  constructor(db: Db) {
    this.#db = db;
  }

  async reload(): Promise<void> {
    const load = ++this.#loads;
    const rows = await this.#db.select().from(settings);
    if (load < this.#newestLoad) return;
    this.#newestLoad = load;
    this.#stored = new Map(rows.map(({ name, value }) => [name, value]));
    this.#merged = new Map();
  }

  get<Values extends object>({ name, defaults }: Section<Values>): Values {
    const merged = this.#merged.get(name) ?? { ...defaults, ...(this.#stored.get(name) as object | undefined) };
    this.#merged.set(name, merged);
    return merged as Values;
  }

  /** A value that is made once and then shared by all replicas, such as a key. */
  async ensure<Value>(name: string, make: () => Value): Promise<Value> {
    if (!this.#stored.has(name)) {
      await this.#db.insert(settings).values({ name, value: make() }).onConflictDoNothing();
      await this.reload();
    }
    return this.#stored.get(name) as Value;
  }
}

/** Merges values into a section. A null puts the default back. */
export async function patchSection(tx: Tx, name: string, patch: object): Promise<void> {
  const [row] = await tx.db.select().from(settings).where(eq(settings.name, name));
  const entries = Object.entries({ ...(row?.value as object | undefined), ...patch });
  const value = Object.fromEntries(entries.filter(([, entry]) => entry !== null));
  await tx.db.insert(settings).values({ name, value }).onConflictDoUpdate({ target: settings.name, set: { value } });
  tx.signal('settings');
}

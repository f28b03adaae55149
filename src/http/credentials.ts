// Who a secret belongs to. All credentials are held in memory and reloaded when they change, so a request runs no query
// for its own, and a flood of wrong ones runs at most one reload at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Button, buttonTokenPrefix, readButtonToken } from '../actions/button-token.ts';
import { hashSecret } from '../actions/secrets.ts';
import type { CredentialKind } from '../contract/access.ts';
import type { Core } from '../hub.ts';
import { listDestinationNames, listDevices, listTokens, noteUse } from '../store/queries/access.ts';

export interface Caller {
  kind: CredentialKind;
  id: string;
  name: string;
  /** A device's: the address at which it reaches the hub. */
  baseUrl?: string;
  button?: Button;
  lastUsedAt?: number;
}

const admin: Caller = { kind: 'admin', id: 'admin', name: 'admin' };
const missGapMs = 25;
const noteUseEveryMs = 10 * 60_000;

export class Credentials {
  readonly #core: Core;
  readonly #adminHash: string;
  #byHash = new Map<string, Caller>();
  #names = new Map<string, string>();
  /** What each caller has open: its waits and streams. */
  readonly #held = new Map<string, Set<() => void>>();
  /** The reload that is under way, and the one that is promised after it. */
  #loading: Promise<void> | undefined;
  #nextLoad: Promise<void> | undefined;
  #loadedAt = 0;

  constructor(core: Core, adminToken: string) {
    this.#core = core;
    this.#adminHash = hashSecret(adminToken);
    core.store.signals.on('access', () => void this.reload().catch(() => {}));
  }

  /** Resolves once the credentials are at least as new as this call. */
  reload(): Promise<void> {
    const start = (): Promise<void> => {
      this.#nextLoad = undefined;
      this.#loading = this.#load().finally(() => {
        this.#loading = undefined;
      });
      return this.#loading;
    };
    if (this.#nextLoad) return this.#nextLoad;
    if (!this.#loading) return start();
    this.#nextLoad = this.#loading.then(start, start);
    return this.#nextLoad;
  }

  /** A device's secret counts only as a cookie, and any other only as a token. */
  async identify(secret: string, as: 'token' | 'cookie'): Promise<Caller | undefined> {
    let caller = this.#find(secret);
    if (!caller) {
      // Another replica may have made it a moment ago.
      await sleep(missGapMs);
      if (Date.now() - this.#loadedAt >= missGapMs - 1) await this.reload();
      else await this.#loading;
      caller = this.#find(secret);
    }
    return (caller?.kind === 'device') === (as === 'cookie') ? caller : undefined;
  }

  /** Records a use now and then, and says whether it did. */
  noteUse(caller: Caller, now: number): boolean {
    if (caller.lastUsedAt === undefined || now - caller.lastUsedAt < noteUseEveryMs) return false;
    caller.lastUsedAt = now;
    const { store, log } = this.#core;
    store.writer
      .write((tx) => noteUse(tx.db, caller.id, now))
      .catch((err: unknown) => log.warn({ err }, 'could not record a use'));
    return true;
  }

  isRevoked(caller: Caller): boolean {
    return caller.kind !== 'admin' && !this.#names.has(caller.id);
  }

  /** Calls `end` when the caller is revoked or the hub stops. Returns the function that lets go. */
  hold({ id }: Caller, end: () => void): () => void {
    const held = this.#held.get(id) ?? new Set();
    this.#held.set(id, held.add(end));
    return () => held.delete(end);
  }

  endAll(): void {
    for (const held of this.#held.values()) for (const end of held) end();
  }

  #find(secret: string): Caller | undefined {
    const hash = hashSecret(secret);
    if (hash === this.#adminHash) return admin;
    if (!secret.startsWith(buttonTokenPrefix)) return this.#byHash.get(hash);
    const button = readButtonToken(this.#core.signingKey, secret);
    const name = button && this.#names.get(button.holderId);
    return button && name !== undefined ? { kind: 'button', id: button.holderId, name, button } : undefined;
  }

  async #load(): Promise<void> {
    const { db } = this.#core.store;
    this.#loadedAt = Date.now();
    const [tokens, devices, destinations] = await Promise.all([
      listTokens(db),
      listDevices(db),
      listDestinationNames(db),
    ]);
    this.#byHash = new Map();
    for (const { id, name, hash, read, lastUsedAt } of tokens) {
      this.#byHash.set(hash, { kind: read ? 'reader' : 'agent', id, name, lastUsedAt: lastUsedAt ?? 0 });
    }
    for (const { id, name, hash, baseUrl, lastSeenAt } of devices) {
      this.#byHash.set(hash, { kind: 'device', id, name, baseUrl, lastUsedAt: lastSeenAt });
    }
    this.#names = new Map([...tokens, ...devices, ...destinations].map(({ id, name }) => [id, name]));
    for (const [id, held] of this.#held) {
      if (id === admin.id || this.#names.has(id)) continue;
      this.#held.delete(id);
      for (const end of held) end();
    }
  }
}

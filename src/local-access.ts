// The files in NOTIFY_HOME through which commands on the hub's machine reach it with no settings.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashSecret, mintSecret } from './actions/secrets.ts';
import { createToken } from './actions/tokens.ts';
import type { Config } from './config.ts';
import { adminTokenFile, type LocalHub, localHubFile } from './contract/access.ts';
import { listTokens } from './store/queries/access.ts';
import type { Store } from './store/store.ts';

function readSaved(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : '';
}

function saveSecret(path: string, text: string): string {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${text}\n`, { mode: 0o600, flush: true });
  renameSync(draft, path);
  return text;
}

export function ensureAdminToken({ home, adminToken }: Config): string {
  const path = join(home, adminTokenFile);
  return adminToken ?? (readSaved(path) || saveSecret(path, mintSecret('ad_')));
}

/** Keeps the saved tokens while the hub still knows them, since each can read only the events that it sent. */
export async function saveLocalHub(store: Store, home: string, url: string): Promise<void> {
  const path = join(home, localHubFile);
  let saved: Partial<LocalHub>;
  try {
    saved = JSON.parse(readSaved(path) || '{}');
  } catch {
    throw new Error(`${path} is damaged: repair it, or delete it to get new tokens for local agents`);
  }
  const known = new Set((await listTokens(store.db)).map(({ hash }) => hash));
  const keep = async (token: string | undefined, name: string, read: boolean): Promise<string> => {
    if (token && known.has(hashSecret(token))) return token;
    const actor = { id: 'hub', name: 'notify serve' };
    return (await createToken(store, actor, { name, read, renameIfTaken: true }, Date.now())).token;
  };
  const local: LocalHub = {
    url,
    token: await keep(saved.token, 'local', false),
    readToken: await keep(saved.readToken, 'local-watch', true),
  };
  const text = JSON.stringify(local, null, 2);
  if (text !== readSaved(path)) saveSecret(path, text);
}

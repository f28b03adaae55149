import { readFileSync, statSync } from 'node:fs';
import { adminTokenFile, type LocalHub, localHubFile } from '../src/contract/access.ts';
import { defaults } from '../src/contract/limits.ts';
import { isLoopbackAddress } from '../src/contract/worker-ticket.ts';
import { CliError, usageError } from './command.ts';
import { homePath, readHomeFile, readHomeJson } from './home.ts';

export type Role = 'agent' | 'reader' | 'admin';

export interface Connection {
  /** Without a trailing slash. It may have a path. */
  url: string;
  token?: string;
  via: 'hub' | 'sidecar';
  /** The variable or file that gave the address. */
  source: string;
}

/** Holds `{url, token}`. */
export const loginFile = 'login.json';
/** Holds `{outboxUrl, outboxToken}`. */
export const sidecarFile = 'sidecar.json';

export function normalizeUrl(name: string, text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw usageError(`${name} must be an http or https URL, such as ${defaults.hubUrl}.`);
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

export function isLoopbackUrl(url: string): boolean {
  const { hostname, port } = new URL(url);
  return isLoopbackAddress(`${hostname}:${port}`);
}

function savedHub(role: Role): Connection | undefined {
  const hub = readHomeJson<LocalHub>(localHubFile);
  if (!hub) return undefined;
  const source = homePath(localHubFile);
  const token = role === 'admin' ? readHomeFile(adminTokenFile)?.trim() : role === 'reader' ? hub.readToken : hub.token;
  return { url: normalizeUrl(source, hub.url), token, via: 'hub', source };
}

function savedLogin(role: Role): Connection | undefined {
  const login = readHomeJson<{ url: string; token: string }>(loginFile);
  const source = homePath(loginFile);
  return (
    login && {
      url: normalizeUrl(source, login.url),
      token: role === 'admin' ? undefined : login.token,
      via: 'hub',
      source,
    }
  );
}

function savedSidecar(): Connection | undefined {
  const sidecar = readHomeJson<{ outboxUrl: string; outboxToken: string }>(sidecarFile);
  const source = homePath(sidecarFile);
  return (
    sidecar && { url: normalizeUrl(source, sidecar.outboxUrl), token: sidecar.outboxToken, via: 'sidecar', source }
  );
}

function savedHubs(role: Role): Connection[] {
  const [login, hub] = [savedLogin(role), savedHub(role)];
  return (role === 'agent' || (role === 'reader' && login?.url !== hub?.url) ? [login, hub] : [hub, login]).filter(
    (saved) => saved !== undefined,
  );
}

/** The address in a variable, with the saved token only if it was saved for that address. */
function named(
  source: string,
  via: Connection['via'],
  token: string | undefined,
  saved: () => (Connection | undefined)[],
): Connection {
  const url = normalizeUrl(source, process.env[source] ?? '');
  if (token) return { url, token, via, source };
  const same = saved().find((candidate) =>
    [url, url.replace('//localhost:', '//127.0.0.1:')].includes(candidate?.url ?? ''),
  );
  return { url: same?.url ?? url, token: same?.token, via, source };
}

function tokenFromEnvironment(role: Role): string | undefined {
  const { AI_AGENT_TOKEN, NOTIFY_ADMIN_TOKEN, NOTIFY_ADMIN_TOKEN_FILE } = process.env;
  if (role !== 'admin') return AI_AGENT_TOKEN?.trim();
  try {
    // The file comes first, as it does for the hub.
    return (NOTIFY_ADMIN_TOKEN_FILE ? readFileSync(NOTIFY_ADMIN_TOKEN_FILE, 'utf8') : NOTIFY_ADMIN_TOKEN)?.trim();
  } catch (error) {
    throw new CliError(
      `NOTIFY_ADMIN_TOKEN_FILE cannot be read (${(error as Error).message}). Correct it, or unset it.`,
    );
  }
}

/** The admin token of the hub that runs from this `NOTIFY_HOME`. */
export function localAdminToken(): string | undefined {
  return tokenFromEnvironment('admin') || savedHub('admin')?.token;
}

/** Of a sidecar and a login on one machine, the one saved later counts. */
function currentSidecar(): Connection | undefined {
  const sidecar = savedSidecar();
  const savedMs = (name: string): number => statSync(homePath(name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return sidecar && savedMs(sidecarFile) >= savedMs(loginFile) ? sidecar : undefined;
}

/** A worker has no hub at the default address, and only an agent's commands can go through its sidecar. */
function defaultHub(role: Role, token: string | undefined): Connection {
  if (role !== 'agent' && !token && savedSidecar()) {
    throw new CliError(
      "this machine is a worker, so the hub is never called from here. Run this on the hub's machine.",
    );
  }
  return { url: defaults.hubUrl, via: 'hub', source: 'the default' };
}

/** Where a command's requests go: the variables, else what `sidecar`, `login` or `serve` saved, else the default. */
export function findConnection(role: Role = 'agent'): Connection {
  if (process.env.AI_AGENT_OUTBOX_URL) {
    if (role !== 'agent') {
      throw new CliError(
        "AI_AGENT_OUTBOX_URL is set, so the hub is never called from here. Run this on the hub's machine.",
      );
    }
    return named('AI_AGENT_OUTBOX_URL', 'sidecar', process.env.AI_AGENT_OUTBOX_TOKEN?.trim(), () => [savedSidecar()]);
  }
  const token = tokenFromEnvironment(role);
  if (token && /[^ -~]/.test(token))
    throw usageError('the token in the environment holds a character that no token has. Copy it again.');
  if (process.env.AI_AGENT_URL) return named('AI_AGENT_URL', 'hub', token, () => savedHubs(role));
  const sidecar = role === 'agent' && !token ? currentSidecar() : undefined;
  const saved = sidecar ?? savedHubs(role)[0] ?? defaultHub(role, token);
  return token ? { ...saved, token } : saved;
}

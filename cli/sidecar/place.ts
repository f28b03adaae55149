import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { splitAddress } from '../../src/contract/worker-ticket.ts';
import { usageError } from '../command.ts';

/** The flags of `notify sidecar` that say where the hub finds it, as they were given. */
export interface PlaceFlags {
  host?: string;
  port?: string;
  advertise?: string;
}

export interface CollectorPlace {
  host: string;
  /** 0 chooses one, once. */
  port: number;
  /** The address for the ticket, given the port in use. */
  advertise(port: number): string;
  flags: PlaceFlags;
}

export function isWildcard(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}

function ownAddress(): string {
  const all = Object.values(networkInterfaces()).flat();
  return all.find((entry) => entry?.family === 'IPv4' && !entry.internal)?.address ?? hostname();
}

/** Makes the ticket's address from the port in use. `advertise` may have a port of its own, as behind a tunnel. */
function advertiser(host: string, advertise: string | undefined): (port: number) => string {
  if (advertise && splitAddress(advertise)) return () => advertise;
  const name = advertise ?? (isWildcard(host) ? ownAddress() : host);
  const addressWith = (port: number): string => `${isIPv6(name) ? `[${name}]` : name}:${port}`;
  if (splitAddress(addressWith(1)) && !isWildcard(name)) return addressWith;
  throw usageError(
    `${advertise === undefined ? '--host' : '--advertise'} must be a name or address of this machine, such as laptop.lan or 192.168.1.20, not "${name}".`,
  );
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw usageError(`--port must be a number from 0 to 65535, not "${text}".`);
}

export function placeOf(flags: PlaceFlags): CollectorPlace {
  const { host = '127.0.0.1', port = '8097', advertise } = flags;
  return { host, port: parsePort(port), advertise: advertiser(host, advertise), flags };
}

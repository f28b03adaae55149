import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { splitAddress } from '../../src/contract/worker-ticket.ts';
import { usageError } from '../command.ts';

export function isWildcard(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}

function ownAddress(): string {
  const all = Object.values(networkInterfaces()).flat();
  return all.find((entry) => entry?.family === 'IPv4' && !entry.internal)?.address ?? hostname();
}

/** Makes the ticket's address from the port in use. `advertise` may have a port of its own, as behind a tunnel. */
export function advertiser(host: string, advertise: string | undefined): (port: number) => string {
  if (advertise && splitAddress(advertise)) return () => advertise;
  const name = advertise ?? (isWildcard(host) ? ownAddress() : host);
  const addressWith = (port: number): string => `${isIPv6(name) ? `[${name}]` : name}:${port}`;
  if (splitAddress(addressWith(1)) && !isWildcard(name)) return addressWith;
  throw usageError(
    `${advertise === undefined ? '--host' : '--advertise'} must be a name or address of this machine, such as laptop.lan or 192.168.1.20, not "${name}".`,
  );
}

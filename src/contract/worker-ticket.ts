import { invalid } from './errors.ts';

/** All that a hub needs to reach one sidecar and to trust it. */
export interface Ticket {
  /** `host:port`, with an IPv6 host in brackets. */
  address: string;
  /** The SHA-256 of the sidecar's certificate, in base64url. */
  fingerprint: string;
  /** What the hub proves itself with. */
  secret: string;
}

const addressPattern = /^(?:\[([\da-f:.]+)\]|([\w.-]{1,253})):(\d{1,5})$/i;
const ticketPattern = /notify-worker:([\w-]{32})@([^/@]{1,270})\/([\w-]{43})(?![\w-])/;

export function splitAddress(address: string): { host: string; port: number } | undefined {
  const [, ipv6, name, digits] = addressPattern.exec(address) ?? [];
  const [host, port] = [ipv6 ?? name, Number(digits)];
  return host && port > 0 && port < 65_536 ? { host, port } : undefined;
}

export function isLoopbackAddress(address: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\]):/i.test(address);
}

export function formatTicket({ address, fingerprint, secret }: Ticket): string {
  return `notify-worker:${secret}@${address}/${fingerprint}`;
}

/** A paste may bring quotes, the command around the ticket, or the line breaks of a narrow terminal. */
export function parseTicket(text: string): Ticket {
  const [, secret, address, fingerprint] =
    ticketPattern.exec(text) ?? ticketPattern.exec(text.replace(/\s/g, '')) ?? [];
  const joined = address?.replace(/\s/g, '');
  if (secret && joined && fingerprint && splitAddress(joined)) return { address: joined, fingerprint, secret };
  throw invalid(
    'ticket',
    'is not a whole ticket. It starts with "notify-worker:", and `notify sidecar ticket` prints it on the worker',
  );
}

// Where a request came from and where it was aimed. Forwarded headers count only from the configured proxies.
import type { IncomingMessage } from 'node:http';
import proxyAddress from 'proxy-addr';
import type { Config } from '../config.ts';

type Trust = (address: string, hop: number) => boolean;

const trusts = new WeakMap<Config, Trust>();

/** Throws if the configured list is not one of addresses and ranges. */
export function trustOf(config: Config): Trust {
  const trust = trusts.get(config) ?? proxyAddress.compile(config.trustedProxies);
  trusts.set(config, trust);
  return trust;
}

export function clientAddress(config: Config, incoming: IncomingMessage): string {
  return proxyAddress(incoming, trustOf(config));
}

export function ownOrigin(config: Config, { headers, socket }: IncomingMessage): string {
  const proxied = config.trustedProxies.length > 0 && trustOf(config)(socket.remoteAddress ?? '', 0);
  const forwarded = (name: string): string | undefined =>
    proxied
      ? String(headers[name] ?? '')
          .split(',')[0]
          ?.trim()
      : undefined;
  return `${forwarded('x-forwarded-proto') === 'https' ? 'https' : 'http'}://${forwarded('x-forwarded-host') || headers.host}`;
}

/** Whether the page that sent a request is the app. The scheme is not compared, since a proxy may have ended TLS. */
export function isOwnPage(config: Config, incoming: IncomingMessage): boolean {
  const { origin } = incoming.headers;
  if (origin === undefined) return true;
  if (config.publicUrl && new URL(config.publicUrl).origin === origin) return true;
  const withoutScheme = (url: string): string => url.replace(/^https?:\/\//, '');
  return withoutScheme(origin) === withoutScheme(ownOrigin(config, incoming));
}

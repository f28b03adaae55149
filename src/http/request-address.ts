// Where a request came from and where it was aimed. Forwarded headers count only from the configured proxies.
import type { IncomingMessage } from 'node:http';
import proxyAddress from 'proxy-addr';
import type { Config } from '../config.ts';

export function clientAddress(config: Config, incoming: IncomingMessage): string {
  return proxyAddress(incoming, config.isTrustedProxy);
}

export function ownOrigin(config: Config, { headers, socket }: IncomingMessage): string {
  const proxied = config.isTrustedProxy(socket.remoteAddress ?? '', 0);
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

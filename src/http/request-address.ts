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

/** Where a device has the app open. Its cookie goes on working when the hub moves to another path or port of its host. */
export function deviceBase(config: Config, incoming: IncomingMessage, pairedFrom: string): string {
  const { referer = '' } = incoming.headers;
  const onThisPort = pairedFrom.replace(/^https?:\/\/[^/]+/, () => ownOrigin(config, incoming));
  const fitting = [pairedFrom, config.publicUrl ?? pairedFrom, onThisPort].filter((base) =>
    referer.startsWith(`${base}/`),
  );
  return fitting.sort((one, other) => other.length - one.length)[0] ?? pairedFrom;
}

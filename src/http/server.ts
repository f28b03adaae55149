import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { ApiError } from '../contract/errors.ts';
import type { Hub } from '../hub.ts';
import { createApp } from './app.ts';
import { setSecurityHeaders } from './security-headers.ts';

interface Listening {
  url: string;
  /** Until this is called, every request is told that the hub is starting. */
  open(): void;
  stop(): Promise<void>;
}

/** Above the idle time of the usual proxies, so that none reuses a connection just as it closes. */
const keepAliveMs = 125_000;
/** Long enough for a 20 MB upload over a poor mobile link. */
const requestMs = 900_000;
const stopGraceMs = 3000;

function localUrl({ address, port }: AddressInfo): string {
  if (address === '0.0.0.0' || address === '::') return `http://127.0.0.1:${port}`;
  return `http://${address.includes(':') ? `[${address}]` : address}:${port}`;
}

/**
 * A proxy may pass the public path on or strip it, and local agents use the root, so both are served. Returns false
 * after redirecting the bare path, from which the app's relative URLs would miss.
 */
function stripBasePath(basePath: string, incoming: IncomingMessage, outgoing: ServerResponse): boolean {
  if (!basePath || !incoming.url?.startsWith(basePath)) return true;
  const rest = incoming.url.slice(basePath.length);
  if (rest.startsWith('/')) incoming.url = rest;
  if (rest !== '' && !rest.startsWith('?')) return true;
  outgoing.writeHead(308, { location: `${basePath}/${rest}` }).end();
  return false;
}

function refuseForNow(outgoing: ServerResponse): void {
  const error = new ApiError('unavailable', 'the hub is starting or stopping; try again');
  const headers = { 'content-type': 'application/json', 'retry-after': '1', connection: 'close' };
  outgoing.writeHead(error.status, headers).end(JSON.stringify(error.toBody()));
}

export async function listen(hub: Hub): Promise<Listening> {
  const { host, port, publicUrl } = hub.config;
  await hub.credentials.reload();
  const basePath = publicUrl ? new URL(publicUrl).pathname.replace(/\/$/, '') : '';
  const handle = getRequestListener(createApp(hub).fetch);
  let open = false;
  const server = createServer({ keepAliveTimeout: keepAliveMs, requestTimeout: requestMs }, (incoming, outgoing) => {
    setSecurityHeaders(outgoing);
    if (!open) refuseForNow(outgoing);
    else if (stripBasePath(basePath, incoming, outgoing)) void handle(incoming, outgoing);
  });
  await once(server.listen({ host, port, backlog: 4096 }), 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'EADDRINUSE' ? 'another program has it, perhaps a hub' : error.message;
    throw new Error(`cannot listen on ${host}:${port}: ${cause}. NOTIFY_HOST and NOTIFY_PORT choose the address`);
  });
  return {
    url: localUrl(server.address() as AddressInfo),
    open() {
      open = true;
    },
    async stop() {
      open = false;
      const closed = once(server.close(), 'close');
      hub.credentials.endAll();
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      const cutOff = setTimeout(() => server.closeAllConnections(), stopGraceMs);
      await closed;
      clearInterval(sweep);
      clearTimeout(cutOff);
    },
  };
}

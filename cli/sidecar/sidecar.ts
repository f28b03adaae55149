// Wires the outbox to its two servers. Nothing here, or in what it calls, opens a connection.
import { hash, randomInt, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { ApiError } from '../../src/contract/errors.ts';
import { formatTicket } from '../../src/contract/worker-ticket.ts';
import { patienceMs } from '../client.ts';
import { CliError } from '../command.ts';
import { sidecarFile } from '../connection.ts';
import { homePath, writeHomeJson } from '../home.ts';
import { note } from '../output.ts';
import { AgentApi } from './agent-api.ts';
import { collectorRoutes } from './collector-routes.ts';
import { serveRoutes } from './http.ts';
import { HubLink } from './hub-link.ts';
import { createIdentity, type Identity, identityFile, readIdentity, saveIdentity } from './identity.ts';
import { Outbox } from './outbox.ts';
import { assertReadable } from './outbox-folder.ts';
import type { CollectorPlace } from './place.ts';

export interface Sidecar {
  outboxUrl: string;
  outboxToken: string;
  ticket: string;
  link: HubLink;
  stop(): Promise<void>;
}

const loopback = '127.0.0.1';
const tidyEveryMs = 86_400_000;
/** Longer than the hub leaves a connection idle, or silent in the middle of a request. */
const idleMs = 90_000;

const portOf = (server: Server): number => (server.address() as AddressInfo).port;
const isTaken = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'EADDRINUSE';

async function listen(server: Server, host: string, port: number): Promise<void> {
  await once(server.listen({ host, port }), 'listening');
}

/** Below the ports that systems lend to outgoing connections, so that it is still free at the next start. */
async function listenAnywhere(server: Server, host: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await listen(server, host, randomInt(20_000, 32_000));
    } catch (error) {
      if (!isTaken(error) || tries === 50) throw error;
    }
  }
}

/** Holding the saved local port is also what keeps a second sidecar off this outbox. */
async function claimIdentity(local: Server): Promise<Identity> {
  const saved = readIdentity();
  if (!saved) {
    await listenAnywhere(local, loopback);
    return createIdentity(portOf(local));
  }
  await listen(local, loopback, saved.localPort).catch((error: unknown) => {
    if (!isTaken(error)) throw error;
    throw new CliError(
      `a sidecar is already running from ${homePath()}, or another program has its port ${saved.localPort}. To move to another port, change localPort in ${homePath(identityFile)}.`,
    );
  });
  return saved;
}

async function listenForHub(collector: Server, host: string, port: number | undefined): Promise<void> {
  await (port ? listen(collector, host, port) : listenAnywhere(collector, host)).catch((error: Error) => {
    const cause = isTaken(error) ? 'another program has it' : error.message;
    throw new CliError(`cannot listen on ${host}:${port}: ${cause}. --host and --port choose the address.`);
  });
}

export async function startSidecar({ host, port, advertise, flags }: CollectorPlace): Promise<Sidecar> {
  const root = homePath('outbox');
  assertReadable(root);
  // A command waits NOTIFY_TIMEOUT for the sidecar, which must have stopped waiting for the hub well before that.
  const graceMs = 0.4 * patienceMs();
  const local = createServer({ keepAliveTimeout: idleMs });
  const servers: Server[] = [local];
  const closeServers = (): Promise<unknown> =>
    Promise.all(
      servers.map((server) => {
        const closed = once(server.close(), 'close');
        server.closeAllConnections();
        return closed;
      }),
    );

  try {
    const identity = await claimIdentity(local);
    const { localPort, localToken, secret, key, cert } = identity;
    const outbox = new Outbox(root, { report: (text) => note(`notify sidecar: ${text}`) });
    const link = new HubLink(outbox, graceMs);

    const agentsOnly = new ApiError('forbidden', "a sidecar serves an agent's routes alone. The hub has the others");
    const routes = new AgentApi(outbox, link).routes();
    local.on(
      'request',
      serveRoutes({ token: localToken, routes, otherwise: agentsOnly, synced: () => outbox.ownSynced() }),
    );

    const otherwise = new ApiError('not_found', 'this sidecar has no such route');
    const collector = createTlsServer(
      { key, cert, minVersion: 'TLSv1.3', handshakeTimeout: 5000, keepAliveTimeout: idleMs, requestTimeout: 0 },
      serveRoutes({ token: secret, routes: collectorRoutes(outbox, link), otherwise, synced: () => outbox.synced() }),
    ).setTimeout(idleMs);
    servers.push(collector);
    await listenForHub(collector, host, port || identity.port);

    const fingerprint = hash('sha256', new X509Certificate(cert).raw, 'base64url');
    const ticket = formatTicket({ address: advertise(portOf(collector)), fingerprint, secret });
    const current = { ...identity, port: portOf(collector), ticket, flags };
    if (JSON.stringify(current) !== JSON.stringify(identity)) saveIdentity(current);
    const access = { outboxUrl: `http://${loopback}:${localPort}`, outboxToken: localToken };
    writeHomeJson(sidecarFile, access);

    const tidying = setInterval(() => outbox.tidy(), tidyEveryMs);
    return {
      ...access,
      ticket,
      link,
      async stop() {
        clearInterval(tidying);
        await closeServers();
        await outbox.close();
      },
    };
  } catch (error) {
    await closeServers();
    throw error;
  }
}

import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { formatTicket, parseTicket, splitAddress } from '../../src/contract/worker-ticket.ts';

/** A TCP proxy between a hub and a sidecar. Its `ticket` leads the hub through it. */
export async function startFaultProxy(sidecarTicket: string) {
  const ticket = parseTicket(sidecarTicket);
  const pairs = new Set<{ hub: Socket; sidecar: Socket; cut: boolean }>();
  let stalled = false;
  const sockets = () => [...pairs].flatMap(({ hub, sidecar }) => [hub, sidecar]);

  const server = createServer({ noDelay: true }, (hub) => {
    const pair = { hub, sidecar: connect({ ...splitAddress(ticket.address), noDelay: true }), cut: false };
    pairs.add(pair);
    for (const [from, to] of [
      [pair.hub, pair.sidecar],
      [pair.sidecar, pair.hub],
    ]) {
      from.on('data', (chunk) => pair.cut || to.write(chunk));
      from.on('error', () => {});
      from.on('close', () => {
        if (!pair.cut) to.destroySoon();
        if (to.destroyed) pairs.delete(pair);
      });
      if (stalled) from.pause();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    ticket: formatTicket({ ...ticket, address: `127.0.0.1:${(server.address() as { port: number }).port}` }),
    reset() {
      for (const socket of sockets())
        socket.connecting ? socket.destroy() : socket.destroyed || socket.resetAndDestroy();
    },
    /** Holds all bytes back, until `flow`. */
    stall() {
      stalled = true;
      for (const socket of sockets()) socket.pause();
    },
    flow() {
      stalled = false;
      for (const socket of sockets()) socket.resume();
    },
    /** The present connections lose all bytes from now on. Only the side that is named learns of it. */
    halfOpen(told?: 'hub' | 'sidecar') {
      for (const pair of pairs) {
        pair.cut = true;
        if (told) pair[told].destroy();
      }
    },
    stop() {
      server.close();
      for (const socket of sockets()) socket.destroy();
    },
  };
}

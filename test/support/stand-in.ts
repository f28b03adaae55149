// What the stand-ins for outside services share: a loopback server, scripted faults and an inbox to wait on.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export type Fault = 'hang' | 'reset' | number | { status: number; body?: unknown; headers?: Record<string, string> };

export async function serveStandIn(handle) {
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    const reply = (status: number, body: unknown = '', headers = {}) =>
      response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const heard = {
        method: request.method,
        path: request.url,
        headers: request.headers,
        body: Buffer.concat(chunks),
      };
      handle(heard, Object.assign(reply, { reset: () => request.socket.resetAndDestroy() }));
    });
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

export function createScript() {
  let script: { faults: Fault[]; times: number } = { faults: [], times: 0 };
  let tries = 0;
  const hanging: (() => void)[] = [];
  return {
    tries: () => tries,
    /** Answers with these faults in turn, so many times or until the next call, which also resets what hangs. */
    fail(faults: Fault | Fault[] = [], times = Number.POSITIVE_INFINITY) {
      script = { faults: [faults].flat(), times };
      for (const reset of hanging.splice(0)) reset();
    },
    /** Returns whether it dealt with the request. */
    play(reply) {
      const fault = script.faults[tries++ % script.faults.length];
      if (fault === undefined || script.times-- <= 0) return false;
      if (fault === 'hang') hanging.push(reply.reset);
      else if (fault === 'reset') reply.reset();
      else if (typeof fault === 'number') reply(fault);
      else reply(fault.status, fault.body, fault.headers);
      return true;
    },
  };
}

export function createInbox() {
  const items = [];
  const taken = new Set();
  const watchers = new Set<() => void>();
  return {
    items,
    add(item) {
      items.push(item);
      for (const look of watchers) look();
    },
    /** The first item that matches and that no earlier call has returned. */
    next(matches = (_item): unknown => true, timeoutMs = 20_000) {
      const late = new Error(`nothing that matches arrived within ${timeoutMs} ms`);
      return new Promise<(typeof items)[number]>((resolve, reject) => {
        const timer = setTimeout(() => watchers.delete(look) && reject(late), timeoutMs);
        function look() {
          const item = items.find((one) => !taken.has(one) && matches(one));
          if (!item) return;
          taken.add(item);
          watchers.delete(look);
          clearTimeout(timer);
          resolve(item);
        }
        watchers.add(look);
        look();
      });
    },
  };
}

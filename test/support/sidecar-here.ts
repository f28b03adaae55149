import { hash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { makeCertificate } from '../../cli/sidecar/certificate.ts';
import { placeOf } from '../../cli/sidecar/place.ts';
import { startSidecar } from '../../cli/sidecar/sidecar.ts';
import { pathOf } from '../../src/contract/agent-routes.ts';
import { linkPaths, linkProtocol } from '../../src/contract/schemas/worker-link.ts';
import { formatTicket } from '../../src/contract/worker-ticket.ts';
import { bearer, ok } from './api.ts';
import { tempFolder } from './programs.ts';

/** A sidecar in this process, from source. It reads its settings only while it starts, so start one at a time. */
export async function startSidecarHere(timeout = '30') {
  const home = tempFolder('worker');
  async function start() {
    const outer = process.env;
    process.env = { ...outer, NOTIFY_HOME: home, NOTIFY_TIMEOUT: timeout };
    try {
      return await startSidecar(placeOf({ host: '127.0.0.1', port: '0' }));
    } finally {
      process.env = outer;
    }
  }
  let running = await start();
  const agent = bearer(running.outboxUrl, running.outboxToken);
  return {
    home,
    agent,
    ticket: running.ticket,
    outboxToken: running.outboxToken,
    status: async () => (await ok(agent.get('/api/me'))).sidecar,
    send: (fields = {}) => ok(agent.post('/api/events', { kind: 'send', message: 'Done', ...fields })),
    ask: (fields = {}) =>
      ok(agent.post('/api/events', { kind: 'ask', message: 'Go?', options: ['Yes', 'No'], ...fields })),
    async restart(meanwhile?: () => Promise<unknown>) {
      await running.stop();
      await meanwhile?.();
      running = await start();
    },
    async stop() {
      await running.stop();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

/** Speaks a sidecar's side of the link, and says whatever a test tells it to. */
export async function startScriptedSidecar() {
  const { key, cert } = await makeCertificate();
  const polls = [];
  const script = {
    hello: { protocol: linkProtocol, version: '9.9.9', queued: 0 },
    /** The path of each request. */
    heard: [],
    deliveries: [],
    /** The responses to requests for a file's bytes, for the test to end. */
    fileRequests: [],
    /** Answers the next poll with these parts of a reply, or with this very text. */
    async say(reply) {
      while (!polls.some((poll) => !poll.destroyed)) await once(server, 'poll');
      const empty = { items: [], queued: 0, waits: [], refresh: [], wanted: [] };
      polls
        .splice(0)
        .at(-1)
        .end(typeof reply === 'string' ? reply : JSON.stringify({ ...empty, ...reply }));
    },
    /** Hands items over, and resolves to their results. */
    async hand(items) {
      const delivered = once(server, 'results');
      await script.say({
        items: items.map(({ body = {}, ...item }) => ({ id: '', ageMs: 0, ...item, body: JSON.stringify(body) })),
      });
      return (await delivered)[0];
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  const server = createServer({ key, cert }, async (request, response) => {
    script.heard.push(request.url);
    if (request.url === linkPaths.collect) return polls.push(response) && server.emit('poll');
    if (request.url.startsWith(pathOf(linkPaths.file))) return script.fileRequests.push(response);
    if (request.url === linkPaths.deliver) {
      const delivery = (await json(request)) as { results? };
      script.deliveries.push(delivery);
      if (delivery.results) server.emit('results', delivery.results);
    }
    response.end(JSON.stringify(script.hello));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as { port: number }).port}`;
  const fingerprint = hash('sha256', new X509Certificate(cert).raw, 'base64url');
  return Object.assign(script, { address, ticket: formatTicket({ address, fingerprint, secret: 's'.repeat(32) }) });
}

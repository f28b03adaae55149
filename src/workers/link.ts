// The hub's end of the connection to one sidecar. Nothing that a sidecar says is trusted: each reply has a size
// limit and a schema.
import { hash, randomUUID } from 'node:crypto';
import { Agent, type IncomingMessage, request } from 'node:http';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { connect } from 'node:tls';
import type * as z from 'zod';
import { pathOf } from '../contract/agent-routes.ts';
import { limits } from '../contract/limits.ts';
import { readJsonBody } from '../contract/read-body.ts';
import { check } from '../contract/schemas/check.ts';
import {
  type Collected,
  collectedSchema,
  type Hello,
  helloSchema,
  type LinkDelivery,
  linkHeader,
  linkLimits,
  linkPaths,
  linkProtocol,
} from '../contract/schemas/worker-link.ts';
import { splitAddress, type Ticket } from '../contract/worker-ticket.ts';

/** How long a sidecar may stay silent, beyond the time for which it holds a poll. */
const silenceMs = 5000;
/** A large body sits in buffers while a slow network drains them, which looks like silence. */
const transferSilenceMs = 60_000;

const unreachable = 'the worker is off or asleep, or the hub has no route to it';
const causes: Record<string, string> = {
  ECONNREFUSED: 'nothing listens there. Start `notify sidecar` on the worker, with a --host that the hub can reach',
  ETIMEDOUT: `it did not answer: ${unreachable}, or a firewall is in the way`,
  EHOSTUNREACH: unreachable,
  ENETUNREACH: unreachable,
  ENOTFOUND: 'the hub cannot resolve that name. Start the sidecar with --advertise and one that it can',
  EAI_AGAIN: 'its name could not be looked up',
  ECONNRESET: 'the connection broke',
  EPIPE: 'the connection broke',
};

const refusals: Record<number, string> = {
  401: "the sidecar does not accept the ticket's secret. `notify sidecar ticket` prints its ticket",
  409: 'another hub has taken over its outbox',
  507: "the worker's disk is full",
};

/** The sidecar could not be reached, or misbehaved. The message is for the hub's owner. */
export class LinkError extends Error {
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }

  static from(error: unknown): LinkError {
    if (error instanceof LinkError) return error;
    const { code = '', message } = error as NodeJS.ErrnoException;
    const notTls = code.startsWith('ERR_SSL') || code === 'EPROTO';
    return new LinkError(notTls ? 'what listens there is not a sidecar' : (causes[code] ?? message.slice(0, 200)));
  }
}

function timedOut(): Error {
  return Object.assign(new Error('silence'), { code: 'ETIMEDOUT' });
}

/** Hands a socket to a request only once its certificate is the ticket's, so the secret goes to no one else. */
class PinnedAgent extends Agent {
  readonly #ticket: Ticket;
  readonly #connecting = new Set<Duplex>();

  constructor(ticket: Ticket) {
    // Taking turns keeps the idle connection warm, so that an answer never waits for a handshake.
    super({ keepAlive: true, scheduling: 'fifo' });
    this.#ticket = ticket;
  }

  override createConnection(_options: unknown, done?: (error: Error | null, socket: Duplex) => void): undefined {
    const { host = '', port } = splitAddress(this.#ticket.address) ?? {};
    const servername = isIP(host) ? undefined : host;
    const socket = connect({ host, port, servername, rejectUnauthorized: false, minVersion: 'TLSv1.3' }).setNoDelay();
    const timer = setTimeout(() => socket.destroy(timedOut()), silenceMs);
    const finish = (error: Error | null): void => {
      clearTimeout(timer);
      if (this.#connecting.delete(socket)) done?.(error, socket);
    };
    this.#connecting.add(socket);
    socket.on('error', finish).once('secureConnect', () => {
      const { raw } = socket.getPeerCertificate();
      if (raw && hash('sha256', raw, 'base64url') === this.#ticket.fingerprint) return finish(null);
      socket.destroy(
        new LinkError(
          "its certificate is not the ticket's: another machine has that address, or the sidecar was set up anew",
        ),
      );
    });
  }

  override destroy(): void {
    for (const socket of this.#connecting) socket.destroy(new LinkError('the link was closed'));
    super.destroy();
  }
}

/** Why this hub cannot serve a sidecar, if it cannot. */
export function versionProblem({ protocol, version }: Hello): string | undefined {
  if (protocol === linkProtocol) return undefined;
  const advice = protocol > linkProtocol ? 'upgrade the hub' : 'upgrade notify on the worker';
  return `this hub cannot serve a sidecar of version ${version}: ${advice}. Its outbox is kept meanwhile`;
}

export class Link {
  readonly #id = randomUUID();
  readonly #secret: string;
  readonly #agent: PinnedAgent;
  #closed = false;

  constructor(ticket: Ticket) {
    this.#secret = ticket.secret;
    this.#agent = new PinnedAgent(ticket);
  }

  async hello(): Promise<Hello> {
    return this.#read(helloSchema, await this.#send('GET', linkPaths.hello));
  }

  async open(baseUrl: string): Promise<Hello> {
    return this.#read(
      helloSchema,
      await this.#send('POST', linkPaths.open, JSON.stringify({ link: this.#id, baseUrl })),
    );
  }

  async collect(): Promise<Collected> {
    const response = await this.#send('POST', linkPaths.collect, '', linkLimits.holdMs + silenceMs);
    return this.#read(collectedSchema, response, linkLimits.replyBytes);
  }

  /** Resolves once the sidecar has it on disk. */
  async deliver(delivery: LinkDelivery): Promise<Hello> {
    const body = JSON.stringify(delivery);
    const timeoutMs = silenceMs + Math.min(Math.floor(body.length / 50), transferSilenceMs);
    return this.#read(helloSchema, await this.#send('POST', linkPaths.deliver, body, timeoutMs));
  }

  async *fetchFile(seq: number): AsyncGenerator<Buffer> {
    const response = await this.#send('GET', pathOf(linkPaths.file, String(seq)), '', transferSilenceMs);
    try {
      yield* response;
    } catch (error) {
      throw LinkError.from(error);
    }
  }

  async sendFile(id: string, content: AsyncIterable<Buffer>): Promise<void> {
    await this.#read(helloSchema, await this.#send('PUT', pathOf(linkPaths.file, id), content, transferSilenceMs));
  }

  /** Fails every request that is under way, and every later one. */
  close(): void {
    this.#closed = true;
    this.#agent.destroy();
  }

  #send(
    method: string,
    path: string,
    body: string | AsyncIterable<Buffer> = '',
    timeoutMs = silenceMs,
  ): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new LinkError('the link was closed');
      const headers = { authorization: `Bearer ${this.#secret}`, [linkHeader]: this.#id };
      const outgoing = request({ agent: this.#agent, method, path, headers }, (response) => {
        const status = response.statusCode ?? 0;
        if (status === 200) return resolve(response);
        reject(new LinkError(refusals[status] ?? `the sidecar answered with HTTP ${status}; see its log`, status));
        response.destroy();
      });
      outgoing.setTimeout(timeoutMs, () => outgoing.destroy(timedOut()));
      outgoing.on('error', (error) => reject(LinkError.from(error)));
      outgoing.on('close', () => reject(new LinkError('the connection broke')));
      if (typeof body === 'string') outgoing.end(body);
      else pipeline(body, outgoing).catch(reject);
    });
  }

  async #read<Schema extends z.ZodType>(
    schema: Schema,
    response: IncomingMessage,
    maxBytes: number = limits.bodyBytes,
  ): Promise<z.output<Schema>> {
    try {
      return check(schema, await readJsonBody(response, maxBytes));
    } catch (error) {
      const broken = response.destroyed && !response.complete;
      response.destroy();
      const fault = (error as Error).message.slice(0, 200).replace(/[\p{Cc}\p{Surrogate}]/gu, '?');
      throw new LinkError(broken ? 'the connection broke' : `the sidecar's reply makes no sense (${fault})`);
    }
  }
}

import {
  type ClientRequest,
  type RequestOptions as HttpOptions,
  request as httpRequest,
  type IncomingMessage,
} from 'node:http';
import { connect as connectSocket, type Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { ApiError, type ErrorBody } from '../src/contract/errors.ts';
import { CliError } from './command.ts';
import { type Connection, findConnection, type Role } from './connection.ts';
import { parseDuration, pause } from './duration.ts';
import { credentialAdvice, UnreachableError } from './unreachable.ts';

export interface RequestOptions {
  /** Sent as JSON. */
  json?: unknown;
  /** Sent as it is. A stream is never sent again. */
  body?: Uint8Array | Readable;
  headers?: Record<string, string | number>;
  /** How long the other side may stay silent, with retries included; `Infinity` for no limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Tells the API's reply from some other server's JSON. */
  isExpected?(body: unknown): boolean;
  /** Whether a lost reply may be made up for by asking again. By default all but a POST may. */
  repeatable?: boolean;
}

export interface Reply<Body> {
  status: number;
  body: Body;
}

/** Each call throws `ApiError` when it is refused, `UnreachableError` when nothing answers, or the signal's reason. */
export interface Client {
  connection: Connection;
  get<Body>(path: string, options?: RequestOptions): Promise<Body>;
  post<Body>(path: string, json?: unknown, options?: RequestOptions): Promise<Body>;
  request<Body>(method: string, path: string, options?: RequestOptions): Promise<Reply<Body>>;
  /** A 2xx reply with its body unread. */
  stream(method: string, path: string, options?: RequestOptions): Promise<IncomingMessage>;
}

const retryDelaysMs = [50, 250, 700];

/** Short enough that a command fails within 3 s when the hub is down. */
export function patienceMs(): number {
  const setting = process.env.NOTIFY_TIMEOUT;
  return (setting && parseDuration('NOTIFY_TIMEOUT', setting) * 1000) || 2500;
}

/** TLS is loaded only for https, where a pool saves handshakes. Over plain http a pool costs more than it saves. */
function send(url: string, options: HttpOptions, onResponse: (response: IncomingMessage) => void): ClientRequest {
  if (url.startsWith('https:')) return process.getBuiltinModule('node:https').request(url, options, onResponse);
  const createConnection = ({ host, port, timeout }: HttpOptions): Socket =>
    connectSocket({ host: host ?? undefined, port: Number(port), timeout });
  return httpRequest(url, { ...options, createConnection }, onResponse);
}

function open(connection: Connection, method: string, path: string, options: RequestOptions): Promise<IncomingMessage> {
  const { json, timeoutMs = patienceMs(), signal } = options;
  const body = json === undefined ? options.body : Buffer.from(JSON.stringify(json));
  const headers = {
    ...(connection.token && { authorization: `Bearer ${connection.token}` }),
    ...(body && { 'content-type': json === undefined ? 'application/octet-stream' : 'application/json' }),
    ...options.headers,
  };
  // A large body sits in buffers while a slow link drains them, which looks like silence: allow 50 bytes a millisecond.
  const silenceMs = timeoutMs + (body instanceof Uint8Array ? Math.floor(body.length / 50) : 0);

  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const timeout = Number.isFinite(silenceMs) ? silenceMs : 0;
    const request = send(connection.url + path, { method, headers, signal, timeout }, (arrived) => {
      response = arrived;
      resolve(arrived);
    });
    request.on('timeout', () =>
      (response ?? request).destroy(Object.assign(new Error('silence'), { code: 'ETIMEDOUT' })),
    );
    request.on('error', (error) => reject(signal?.aborted ? signal.reason : UnreachableError.from(connection, error)));
    if (body && 'pipe' in body)
      body
        .on('error', reject)
        .on('error', () => request.destroy())
        .pipe(request);
    else request.end(body);
  });
}

/** Nothing when the body is not JSON. */
function readJson(connection: Connection, response: IncomingMessage, signal?: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    response.on('data', (chunk: Buffer) => chunks.push(chunk));
    response.on('error', (error) => reject(signal?.aborted ? signal.reason : UnreachableError.from(connection, error)));
    response.on('end', () => {
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString() || 'null'));
      } catch {
        resolve(undefined);
      }
    });
  });
}

function notTheHub({ url, via }: Connection, { statusCode, headers }: IncomingMessage): CliError {
  const what = headers.location ? `a redirect to ${headers.location}` : `HTTP ${statusCode} and no reply of the API`;
  return new CliError(
    `${url} answered with ${what}. Check that it is the ${via}'s address, with its path, and that no login page stands before it.`,
  );
}

function refusalOf(connection: Connection, role: Role, response: IncomingMessage, body: unknown): Error {
  const status = response.statusCode ?? 0;
  const { error, event } = (body ?? {}) as Partial<ErrorBody>;
  if (!error?.code || typeof error.message !== 'string') {
    return status >= 500 ? new UnreachableError(connection, `HTTP ${status}`) : notTheHub(connection, response);
  }
  const advice = error.code === 'unauthorized' ? `\n${credentialAdvice(connection, role)}` : '';
  const retryAfterSeconds = Number(response.headers['retry-after']) || undefined;
  return new ApiError(error.code, error.message + advice, { path: error.path, event, retryAfterSeconds });
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  if (error instanceof UnreachableError) return true;
  return error instanceof ApiError && ['unavailable', 'internal', 'rate_limited'].includes(error.code);
}

function isWorthRetrying(error: unknown, retries: number): boolean {
  if (error instanceof UnreachableError) return retries > 0 || error.interrupted;
  return error instanceof ApiError && error.code === 'unavailable';
}

export function isEvent(body: unknown): boolean {
  return typeof body === 'object' && body !== null && 'receipt' in body;
}

export function createClient(connection: Connection, role: Role = 'agent'): Client {
  async function stream(method: string, path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    const response = await open(connection, method, path, options);
    if ((response.statusCode ?? 0) < 300) return response;
    throw refusalOf(connection, role, response, await readJson(connection, response, options.signal));
  }

  async function request<Body>(method: string, path: string, options: RequestOptions = {}): Promise<Reply<Body>> {
    const { signal, body: sent, repeatable = method !== 'POST', timeoutMs = patienceMs() } = options;
    const endMs = Date.now() + timeoutMs;
    for (let retries = 0; ; retries++) {
      try {
        const response = await stream(method, path, { ...options, timeoutMs: Math.max(1, endMs - Date.now()) });
        const body = await readJson(connection, response, signal);
        if (body === undefined || options.isExpected?.(body) === false) throw notTheHub(connection, response);
        return { status: response.statusCode ?? 0, body: body as Body };
      } catch (error) {
        const delayMs = retryDelaysMs[retries];
        const mayRepeat = repeatable && !(sent && 'pipe' in sent) && isWorthRetrying(error, retries);
        if (!mayRepeat || delayMs === undefined || Date.now() + 2 * delayMs > endMs) throw error;
        await pause(delayMs, signal);
      }
    }
  }

  return {
    connection,
    stream,
    request,
    get: async <Body>(path: string, options?: RequestOptions) => (await request<Body>('GET', path, options)).body,
    post: async <Body>(path: string, json: unknown = {}, options?: RequestOptions) =>
      (await request<Body>('POST', path, { ...options, json })).body,
  };
}

/** A client of the hub or sidecar that this machine is set up for. */
export function connect(role: Role = 'agent'): Client {
  return createClient(findConnection(role), role);
}

import type { IncomingMessage } from 'node:http';
import { ApiError, type ErrorBody } from '../src/contract/errors.ts';
import { type Connection, findConnection, type Role } from './connection.ts';
import { parseDuration, pause } from './duration.ts';
import { exchange } from './exchange.ts';
import { credentialAdvice, UnreachableError, WrongServerError } from './unreachable.ts';

export interface RequestOptions {
  /** Sent as JSON. */
  json?: unknown;
  /** Sent as it is. */
  body?: Uint8Array;
  headers?: Record<string, string | number>;
  /** How long the other side may stay silent, with retries included; `Infinity` for no limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Tells the API's reply from some other server's JSON. */
  isExpected?(body: unknown): boolean;
  /** Whether a lost reply may be made up for by asking again. By default all but a POST may. */
  repeatable?: boolean;
}

interface Reply<Body> {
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
  return (setting && parseDuration('NOTIFY_TIMEOUT', setting) * 1000) || 2300;
}

async function open(
  connection: Connection,
  method: string,
  path: string,
  options: RequestOptions,
): Promise<IncomingMessage> {
  const { json, timeoutMs = patienceMs(), signal } = options;
  const body = json === undefined ? options.body : Buffer.from(JSON.stringify(json));
  const headers = {
    ...(connection.token && { authorization: `Bearer ${connection.token}` }),
    ...(body && { 'content-type': json === undefined ? 'application/octet-stream' : 'application/json' }),
    ...options.headers,
  };
  try {
    return await exchange(connection.url + path, { method, headers, signal }, body, timeoutMs);
  } catch (error) {
    throw signal?.aborted ? signal.reason : UnreachableError.from(connection, error as Error);
  }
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

function refusalOf(connection: Connection, role: Role, response: IncomingMessage, body: unknown): Error {
  const status = response.statusCode ?? 0;
  const { error, event } = (body ?? {}) as Partial<ErrorBody>;
  if (!error?.code || typeof error.message !== 'string') {
    return status >= 500
      ? new UnreachableError(connection, `HTTP ${status}`)
      : new WrongServerError(connection, response);
  }
  const advice = error.code === 'unauthorized' ? `\n${credentialAdvice(connection, role)}` : '';
  const retryAfterSeconds = Number(response.headers['retry-after']) || undefined;
  return new ApiError(error.code, error.message + advice, { path: error.path, event, retryAfterSeconds });
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  if (error instanceof UnreachableError || error instanceof WrongServerError) return true;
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
    const { signal, repeatable = method !== 'POST', timeoutMs = patienceMs() } = options;
    const endMs = Date.now() + timeoutMs;
    for (let retries = 0; ; retries++) {
      try {
        const response = await stream(method, path, { ...options, timeoutMs: Math.max(1, endMs - Date.now()) });
        const body = await readJson(connection, response, signal);
        if (body === undefined || options.isExpected?.(body) === false)
          throw new WrongServerError(connection, response);
        return { status: response.statusCode ?? 0, body: body as Body };
      } catch (error) {
        const delayMs = retryDelaysMs[retries];
        const mayRepeat = repeatable && isWorthRetrying(error, retries);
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

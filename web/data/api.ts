import { ApiError, type ErrorBody } from '../../src/contract/errors.ts';
import { online, paired } from './connection.ts';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

const patienceMs = 20_000;

/** The address of a hub path such as `/api/inbox`, under whatever path the app is served. */
export function hubUrl(path: string): string {
  return new URL(path.replace(/^\//, ''), document.baseURI).href;
}

function unreachable(): ApiError {
  online.value = false;
  return new ApiError('unavailable', 'The hub is out of reach. Check your connection, then try again.');
}

/** Given only once, since a later read must be fresh. */
function takeEarlyRead(path: string): Promise<Response | undefined> | undefined {
  const early = window.earlyRead;
  if (early?.path !== path) return undefined;
  window.earlyRead = undefined;
  return early.response;
}

/** Calls the hub with JSON. Every failure is an `ApiError` whose message can be shown as it is. */
export async function api<Reply>(method: Method, path: string, body?: unknown, init?: RequestInit): Promise<Reply> {
  let response: Response;
  let reply: unknown;
  // `AbortSignal.any` would join the two, but iOS 16 lacks it.
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, patienceMs);
  init?.signal?.addEventListener('abort', abort);
  try {
    init?.signal?.throwIfAborted();
    const early = method === 'GET' ? takeEarlyRead(path) : undefined;
    response =
      (early && (await early)) ??
      (await fetch(hubUrl(path), {
        method,
        ...(body !== undefined && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } }),
        ...init,
        signal: request.signal,
      }));
    // What is not JSON comes from a proxy that cannot reach the hub.
    reply = response.status === 204 ? undefined : await response.json();
  } catch {
    throw init?.signal?.aborted ? init.signal.reason : unreachable();
  } finally {
    clearTimeout(timer);
    init?.signal?.removeEventListener('abort', abort);
  }
  if (response.ok) return reply as Reply;
  if (!(reply as Partial<ErrorBody> | null)?.error?.code) throw unreachable();
  if (response.status === 401) paired.value = false;
  throw ApiError.fromBody(reply as ErrorBody);
}

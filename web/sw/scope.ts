import { ApiError, type ErrorBody } from '../../src/contract/errors.ts';

export const worker = self as unknown as ServiceWorkerGlobalScope;

/** A phone gives a worker about half a minute for one event. */
const patienceMs = 10_000;

export function appUrl(path: string): string {
  return new URL(path.replace(/^\//, ''), worker.registration.scope).href;
}

/** Whether it is a page of the app, and not a file, a frame or another site's page. */
export function isAppPage(url: string): boolean {
  const { origin, pathname } = new URL(url);
  return origin + pathname === worker.registration.scope;
}

/** With the device's cookie, or with a button's `token`. Every failure is an `ApiError`. */
export async function callHub<Reply>(method: string, path: string, body?: unknown, token?: string): Promise<Reply> {
  const reply = await fetch(appUrl(path), {
    method,
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(patienceMs),
  })
    // A proxy's login page is a 200 too, so only JSON counts as the hub's word.
    .then(async (response) => ({ ok: response.ok, json: response.status === 204 ? null : await response.json() }))
    .catch(() => undefined);
  if (reply?.ok) return reply.json;
  if (reply?.json?.error?.code) throw ApiError.fromBody(reply.json as ErrorBody);
  throw new ApiError('unavailable', 'the hub is out of reach');
}

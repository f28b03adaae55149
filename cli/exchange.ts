import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import { KB } from '../src/contract/limits.ts';

/** A larger body is given time to cross a slow link, but only once something has taken the connection. */
const promptBytes = 128 * KB;
const slowLinkBytesPerMs = 50;
const longestTimerMs = 2 ** 31 - 1;

/**
 * The modules are loaded here, since most hooks make no request and few use TLS. With https a pool saves handshakes;
 * over plain http it costs more than it saves.
 */
function startRequest(url: string, options: RequestOptions): ClientRequest {
  if (url.startsWith('https:')) return process.getBuiltinModule('node:https').request(url, options);
  const { connect } = process.getBuiltinModule('node:net');
  const createConnection = ({ host, port }: RequestOptions): Socket => connect(Number(port), host ?? undefined);
  return process.getBuiltinModule('node:http').request(url, { ...options, createConnection });
}

/** One request. It fails with `ETIMEDOUT` when no reply has begun in time, and so does a reply that stalls as long. */
export function exchange(
  url: string,
  options: RequestOptions,
  body: Uint8Array | undefined,
  timeoutMs: number,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = startRequest(url, options);
    const silence = (): Error => Object.assign(new Error('silence'), { code: 'ETIMEDOUT' });
    const after = (ms: number, act: () => void): NodeJS.Timeout => setTimeout(act, Math.min(ms, longestTimerMs));
    let timer = after(timeoutMs, () => {
      const uploadMs =
        request.socket?.connecting === false ? ((body?.length ?? 0) - promptBytes) / slowLinkBytesPerMs : 0;
      timer = after(Math.max(0, uploadMs), () => request.destroy(silence()));
    });
    request.on('response', (response) => {
      clearTimeout(timer);
      request.setTimeout(Math.min(timeoutMs, longestTimerMs), () => response.destroy(silence()));
      resolve(response);
    });
    request.on('error', (error) => {
      clearTimeout(timer);
      reject(error);
    });
    request.end(body);
  });
}

import { ApiError, invalid } from './errors.ts';
import { formatBytes } from './limits.ts';
import { parseJson } from './parse-json.ts';

/** As much of Node's IncomingMessage as reading it takes. */
interface Incoming {
  headers: { 'content-length'?: string };
  on(event: 'data', listener: (chunk: Uint8Array) => void): unknown;
  on(event: 'end' | 'error', listener: () => void): unknown;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Refuses a body past the limit as soon as that is known, and keeps no more of it. */
export function readBody(incoming: Incoming, maxBytes: number): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    const refuse = (): void =>
      reject(new ApiError('too_large', `the request is larger than the limit of ${formatBytes(maxBytes)}`));
    if (Number(incoming.headers['content-length']) > maxBytes) return refuse();
    const chunks: Uint8Array[] = [];
    let length = 0;
    incoming.on('data', (chunk) => {
      if (length > maxBytes) return;
      length += chunk.length;
      if (length > maxBytes) refuse();
      else chunks.push(chunk);
    });
    // The listeners live as long as the request does, and must not keep its chunks.
    incoming.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    incoming.on('error', () => reject(invalid('', 'the request was cut off')));
  });
}

export async function readJsonBody(incoming: Incoming, maxBytes: number): Promise<unknown> {
  const bytes = await readBody(incoming, maxBytes);
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw invalid('', 'the body is not valid UTF-8');
  }
  return parseJson(text);
}

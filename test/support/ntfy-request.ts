import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

export interface NtfyRequest {
  method?: string;
  path: string;
  /** Values go out as UTF-8, as curl sends them. A Buffer goes out as it is. */
  headers?: Record<string, string | Buffer>;
  body?: string | Buffer | object;
}

/** Sends header bytes that `fetch` would refuse. */
export async function sendNtfy(url: string, { method = 'POST', path, headers = {}, body }: NtfyRequest) {
  const raw = Object.entries(headers).map(([name, value]) => [name, Buffer.from(value).toString('latin1')]);
  const sent = request(url + path, { method, headers: Object.fromEntries(raw), agent: false });
  // Node writes the headers in the encoding of a first chunk that is a string.
  sent.end(Buffer.from(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : (body ?? '')));
  const [reply] = await once(sent, 'response');
  sent.on('error', () => {});
  const received = await text(reply);
  const isJson = reply.headers['content-type']?.includes('json');
  return { status: reply.statusCode, headers: reply.headers, body: isJson ? JSON.parse(received) : received };
}

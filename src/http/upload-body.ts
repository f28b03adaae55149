import type { IncomingMessage } from 'node:http';
import { fileTooLarge } from '../contract/file-upload.ts';
import { limits } from '../contract/limits.ts';

/** A request's body as a file's bytes. One that says it is too large is refused unread. */
export function uploadBody(incoming: IncomingMessage): AsyncIterable<Uint8Array> {
  if (Number(incoming.headers['content-length']) > limits.fileBytes) throw fileTooLarge();
  // Left to itself, a refusal midway would close the socket before it was sent.
  return incoming.iterator({ destroyOnReturn: false });
}

// An ntfy body is the message's text or a file, and only its bytes tell which.
import { isUtf8 } from 'node:buffer';
import { filetypeextension } from 'magic-bytes.js';
import { withExtension } from '../../contract/file-types.ts';
import { formatBytes, limits } from '../../contract/limits.ts';
import type { NtfyMessage } from './message.ts';
import { tidy } from './parameters.ts';
import { NtfyRefusal } from './refusal.ts';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

interface Body {
  text?: string;
  /** Only its first bytes have been read. */
  upload?: { name: string; chunks: Chunks };
}

async function* inOrder(...parts: Chunks[]): AsyncGenerator<Uint8Array> {
  for (const part of parts) yield* part;
}

function nameOf(start: Buffer, contentType = ''): string {
  const [extension] = filetypeextension(start);
  if (extension) return `attachment.${extension}`;
  // The last bytes may be the first of a character.
  if ([0, 1, 2, 3].some((cut) => start.length > limits.messageBytes && isUtf8(start.subarray(0, start.length - cut)))) {
    return 'attachment.txt';
  }
  const name = withExtension('attachment', contentType);
  return name.includes('.') ? name : 'attachment.bin';
}

export async function readNtfyBody(
  sent: Chunks,
  { attach, filename }: NtfyMessage,
  contentType?: string,
): Promise<Body> {
  const rest = inOrder(sent);
  if (filename && !attach) return { upload: { name: filename, chunks: rest } };
  const read: Uint8Array[] = [];
  for (let bytes = 0; bytes <= limits.messageBytes; ) {
    const { value, done } = await rest.next();
    if (done) break;
    read.push(value);
    bytes += value.length;
  }
  const start = Buffer.concat(read);
  const fits = start.length <= limits.messageBytes;
  if (fits && isUtf8(start)) return { text: tidy(start.toString()) || undefined };
  if (!attach) return { upload: { name: nameOf(start, contentType), chunks: inOrder([start], rest) } };
  throw fits
    ? new NtfyRefusal('notUtf8', 'with Attach, the body is the message and must be UTF-8')
    : new NtfyRefusal('too_large', `the message is larger than the limit of ${formatBytes(limits.messageBytes)}`);
}

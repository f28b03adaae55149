import { formatBytes } from '../src/contract/limits.ts';
import { usageError } from './command.ts';

/** All of stdin as UTF-8, refused as soon as it passes the limit by more than the caller will trim. */
export async function readStdin(maxBytes: number, trimmedBytes = 0): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxBytes + trimmedBytes)
      throw usageError(`stdin is larger than the limit of ${formatBytes(maxBytes)}.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

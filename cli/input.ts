import { readSync } from 'node:fs';
import { formatBytes, KB } from '../src/contract/limits.ts';
import { usageError } from './command.ts';
import { pause } from './duration.ts';

/** Empty at the end. Opening `process.stdin` instead would cost a hook about 2 ms. */
async function readChunk(): Promise<Buffer> {
  const chunk = Buffer.allocUnsafe(64 * KB);
  for (;;) {
    try {
      return chunk.subarray(0, readSync(0, chunk));
    } catch (error) {
      // EOF is how Windows ends a pipe, and EAGAIN means that whoever shares it made it non-blocking.
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return Buffer.alloc(0);
      if (code !== 'EAGAIN') throw error;
      await pause(5);
    }
  }
}

/** All of stdin as UTF-8, refused as soon as it passes the limit by more than the caller will trim. */
export async function readStdin(maxBytes: number, trimmedBytes = 0): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for (let chunk = await readChunk(); chunk.length > 0; chunk = await readChunk()) {
    bytes += chunk.length;
    if (bytes > maxBytes + trimmedBytes)
      throw usageError(`stdin is larger than the limit of ${formatBytes(maxBytes)}.`);
    chunks.push(Buffer.from(chunk));
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { limits } from '../../src/contract/limits.ts';
import { usageError } from '../command.ts';
import { specTooLarge } from './parse-spec.ts';

async function* capped(stream: Readable, source: string): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > limits.specBytes) throw specTooLarge(source);
    yield chunk;
  }
}

async function readText(stream: Readable, source: string): Promise<{ text: string; source: string }> {
  try {
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(await buffer(capped(stream, source))), source };
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') throw usageError(`${source} is not UTF-8. Save it as UTF-8.`);
    throw syscall ? usageError(`cannot read ${source}: ${message}`) : error;
  }
}

/** The spec's text, from `--fields`, `--fields-file` or stdin. */
export async function specSource(inline?: string, path?: string): Promise<{ text: string; source: string }> {
  if (inline !== undefined && path !== undefined) throw usageError('give --fields or --fields-file, not both.');
  if (inline !== undefined && inline !== '-') return { text: inline.replace(/^\ufeff/, ''), source: '--fields' };
  if (path !== undefined && path !== '-') return readText(createReadStream(path), path);
  if (process.stdin.isTTY) throw usageError('the fields are missing: give --fields JSON, --fields-file PATH or stdin.');
  return readText(process.stdin, 'stdin');
}

// Storing and reading a file as a stream of bytes. Neither ever holds more than a chunk of it.
import { createHash } from 'node:crypto';
import { ApiError } from '../contract/errors.ts';
import { checkUpload, fileTooLarge, unknownFile } from '../contract/file-upload.ts';
import { isId } from '../contract/ids.ts';
import { KB, limits } from '../contract/limits.ts';
import {
  beginUpload,
  dropUnfinished,
  finishUpload,
  insertChunk,
  readChunk,
  readFileRow,
  type StoredFile,
} from '../store/queries/files.ts';
import type { Store } from '../store/store.ts';
import { mintRowId } from './secrets.ts';

/** The owner of whatever a paired device uploads, so that a draft's files outlast pairing again. */
export const personOwner = 'person';

const chunkBytes = 128 * KB;

const lanes = new WeakMap<Store, Promise<unknown>>();

/** PGlite has one connection. Chunks take turns, so that other requests wait for one chunk however many files move. */
function inTurn<Result>(store: Store, query: () => Promise<Result>): Promise<Result> {
  if (store.kind === 'server') return query();
  const result = (lanes.get(store) ?? Promise.resolve()).then(query);
  lanes.set(store, Promise.allSettled([result]));
  return result;
}

/** Hands `keep` each chunk in one buffer, which is filled again once it returns. */
async function consume(
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  keep?: (start: number, chunk: Buffer) => Promise<void>,
): Promise<Pick<StoredFile, 'size' | 'sha256'>> {
  const digest = createHash('sha256');
  const chunk = Buffer.allocUnsafe(chunkBytes);
  let size = 0;
  for await (const piece of body) {
    if (size + piece.length > limits.fileBytes) throw fileTooLarge();
    digest.update(piece);
    for (let at = 0; at < piece.length; ) {
      const part = piece.subarray(at, at + chunkBytes - (size % chunkBytes));
      chunk.set(part, size % chunkBytes);
      at += part.length;
      size += part.length;
      if (size % chunkBytes === 0) await keep?.(size - chunkBytes, chunk);
    }
  }
  const rest = size % chunkBytes;
  if (rest) await keep?.(size - rest, chunk.subarray(0, rest));
  return { size, sha256: digest.digest('hex') };
}

interface Upload {
  id: string;
  name: string;
  /** The id of a token or worker, or `personOwner`. */
  owner: string;
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

function asRepeat(stored: StoredFile, { owner, name }: Upload, sha256: string): StoredFile {
  if (stored.owner === owner && stored.name === name && stored.sha256 === sha256) return stored;
  throw new ApiError('conflict', `${stored.id} is already the id of another file; mint a new id`);
}

/** Resolves once the file is on disk. The same bytes again are a success; anything else under the id is a conflict. */
export async function storeFile(
  store: Store,
  sent: Upload,
  now: number,
): Promise<{ file: StoredFile; created: boolean }> {
  const { id, name, owner, body } = sent;
  const { db } = store;
  checkUpload(id, name);
  const earlier = await readFileRow(db, id);
  if (earlier) return { file: asRepeat(earlier, sent, (await consume(body)).sha256), created: false };

  store.assertRoom();
  const upload = mintRowId('upl_');
  await beginUpload(db, { upload, owner, name, createdAt: now });
  try {
    const measured = await consume(body, (start, chunk) => {
      store.assertRoom();
      return inTurn(store, () => insertChunk(db, upload, start, chunk));
    });
    await finishUpload(db, upload, { id, ...measured }).catch(async (error: unknown) => {
      if (!(await readFileRow(db, id))) throw error;
    });
    const file = await findFile(store, id);
    return { file: asRepeat(file, sent, measured.sha256), created: file.upload === upload };
  } finally {
    // Should this fail too, the sweep of abandoned uploads takes the row.
    await dropUnfinished(db, upload).catch(() => {});
  }
}

/** Given an owner, only its own uploads and the files of its own events are known. */
export async function findFile(store: Store, id: string, owner?: string): Promise<StoredFile> {
  const file = isId(id, 'file') ? await readFileRow(store.db, id) : undefined;
  if (!file || (owner !== undefined && owner !== file.owner && owner !== file.eventOwner)) throw unknownFile(id);
  return file;
}

/** The bytes from `start` to `end`, inclusive as in a Range header. */
export async function* readFile(
  store: Store,
  file: StoredFile,
  start = 0,
  end = file.size - 1,
): AsyncGenerator<Buffer> {
  for (let offset = start; offset <= end; ) {
    const chunk = await inTurn(store, () => readChunk(store.db, file.upload, offset));
    if (!chunk.length) throw unknownFile(file.id);
    yield chunk.subarray(0, end + 1 - offset);
    offset += chunk.length;
  }
}

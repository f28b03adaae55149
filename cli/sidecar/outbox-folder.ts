// The outbox on disk:
//   format      the number of this layout
//   journal     see records.ts
//   outgoing/   the bytes of queued files
//   incoming/   the files of answers that no agent has collected yet
//   set-aside/  what the hub refused and what could not be read, for a person to look at and delete
import { createHash, hash, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { fileTooLarge } from '../../src/contract/file-upload.ts';
import { limits } from '../../src/contract/limits.ts';
import { CliError } from '../command.ts';
import { asDiskRefusal, makeFolder, syncFolder, writeDurably } from './disk.ts';
import { outboxFormat } from './records.ts';

/** Throws, having changed nothing, unless this version can read the folder. */
export function assertReadable(root: string): void {
  const path = join(root, 'format');
  if (!existsSync(path) && !existsSync(join(root, 'journal'))) return;
  const format = existsSync(path) ? readFileSync(path, 'utf8').trim() : '';
  if (format === String(outboxFormat)) return;
  throw new CliError(
    Number(format) > outboxFormat
      ? `the outbox in ${root} was written by a newer version of notify (format ${format}; this one reads ${outboxFormat}). It is untouched: upgrade notify.`
      : `${path} is missing or damaged, so the outbox's format is not known. It is untouched. If this version wrote it, put ${outboxFormat} in that file.`,
  );
}

export interface Blob {
  blob: string;
  size: number;
  sha256: string;
}

export class OutboxFolder {
  readonly journal: string;
  readonly setAside: string;
  readonly #outgoing: string;
  readonly #incoming: string;

  constructor(root: string) {
    assertReadable(root);
    if (!existsSync(join(root, 'format'))) writeDurably(join(makeFolder(root), 'format'), `${outboxFormat}\n`);
    this.journal = join(root, 'journal');
    this.setAside = makeFolder(join(root, 'set-aside'));
    this.#outgoing = makeFolder(join(root, 'outgoing'));
    this.#incoming = makeFolder(join(root, 'incoming'));
    for (const name of readdirSync(root)) if (name.endsWith('.tmp')) rmSync(join(root, name));
  }

  readJournal(): Buffer {
    return existsSync(this.journal) ? readFileSync(this.journal) : Buffer.alloc(0);
  }

  blobPath(blob: string): string {
    return join(this.#outgoing, blob);
  }

  /** Hashed, since two ids may differ in case alone and a file system may not tell them apart. */
  incomingPath(fileId: string): string {
    return join(this.#incoming, hash('sha256', fileId).slice(0, 32));
  }

  /** Resolves once the bytes are on disk, under a new name in `outgoing`. */
  async saveBlob(body: AsyncIterable<Buffer>): Promise<Blob> {
    const blob = randomUUID();
    const digest = createHash('sha256');
    let size = 0;
    try {
      const file = await open(this.blobPath(blob), 'ax', 0o600);
      try {
        for await (const chunk of body) {
          size += chunk.length;
          if (size > limits.fileBytes) throw fileTooLarge();
          digest.update(chunk);
          await file.appendFile(chunk);
        }
        await file.datasync();
      } finally {
        await file.close();
      }
      syncFolder(this.#outgoing);
    } catch (error) {
      this.dropBlob(blob);
      throw asDiskRefusal(error);
    }
    return { blob, size, sha256: digest.digest('hex') };
  }

  async saveIncoming(fileId: string, body: AsyncIterable<Buffer>): Promise<void> {
    renameSync(this.blobPath((await this.saveBlob(body)).blob), this.incomingPath(fileId));
  }

  dropIncoming(fileId: string): void {
    rmSync(this.incomingPath(fileId), { force: true });
  }

  dropBlob(blob: string): void {
    rmSync(this.blobPath(blob), { force: true });
  }

  /** Returns the path. */
  putAside(name: string, content: string | Uint8Array): string {
    const path = join(this.setAside, name);
    try {
      writeDurably(path, content);
    } catch (error) {
      throw asDiskRefusal(error);
    }
    return path;
  }

  putBlobAside(blob: string): void {
    if (existsSync(this.blobPath(blob))) renameSync(this.blobPath(blob), join(this.setAside, blob));
  }

  countSetAside(): number {
    return readdirSync(makeFolder(this.setAside)).filter((name) => name.includes('.')).length;
  }

  /** Only while no upload is under way, since an upload has no item yet. */
  strayBlobs(queued: Set<string | undefined>): string[] {
    return readdirSync(this.#outgoing).filter((blob) => !queued.has(blob));
  }

  keepIncoming(fileIds: string[]): void {
    const kept = new Set(fileIds.map((id) => this.incomingPath(id)));
    const paths = readdirSync(this.#incoming).map((name) => join(this.#incoming, name));
    for (const path of paths) if (!kept.has(path)) rmSync(path, { force: true });
  }
}

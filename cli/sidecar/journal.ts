import { closeSync, fdatasyncSync, ftruncateSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeFileAtomically } from '../home.ts';
import { asDiskRefusal, syncFolder } from './disk.ts';
import { encodeRecord, type OutboxRecord } from './records.ts';

/** An append-only file. Appends of one turn share a sync. */
export class Journal {
  readonly #path: string;
  #descriptor: number;
  #bytes = 0;
  #syncing: Promise<void> | undefined;

  /** Starts the file afresh with these records. If the disk has no room for that, it goes on after `wholeBytes`. */
  constructor(path: string, records: OutboxRecord[], wholeBytes: number) {
    this.#path = path;
    this.#descriptor = openSync(path, 'a', 0o600);
    if (this.rewrite(records)) return;
    ftruncateSync(this.#descriptor, wholeBytes);
    this.#bytes = wholeBytes;
    this.#write('\n');
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** Writes all of the records or, by throwing, none. They are on disk once `synced` resolves. */
  append(records: OutboxRecord[]): void {
    this.#write(records.map(encodeRecord).join(''));
    // After a failed sync nobody knows what the disk holds. The error ends the process, and the next start finds out.
    this.#syncing ??= new Promise((resolve) => {
      setImmediate(() => {
        this.#syncing = undefined;
        fdatasyncSync(this.#descriptor);
        resolve();
      });
    });
  }

  async synced(): Promise<void> {
    await this.#syncing;
  }

  /** Replaces the whole file at once. False means that the disk had no room, and that nothing has changed. */
  rewrite(records: OutboxRecord[]): boolean {
    const content = Buffer.concat(records.map((record) => Buffer.from(encodeRecord(record))));
    try {
      writeFileAtomically(this.#path, content);
    } catch (error) {
      rmSync(`${this.#path}.${process.pid}.tmp`, { force: true });
      if (asDiskRefusal(error) === error) throw error;
      return false;
    }
    closeSync(this.#descriptor);
    this.#descriptor = openSync(this.#path, 'a');
    this.#bytes = content.length;
    syncFolder(dirname(this.#path));
    return true;
  }

  async close(): Promise<void> {
    await this.#syncing;
    closeSync(this.#descriptor);
  }

  #write(text: string): void {
    const content = Buffer.from(text);
    try {
      writeFileSync(this.#descriptor, content);
    } catch (error) {
      ftruncateSync(this.#descriptor, this.#bytes);
      throw asDiskRefusal(error);
    }
    this.#bytes += content.length;
  }
}

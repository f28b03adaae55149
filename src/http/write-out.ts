import type { ServerResponse } from 'node:http';

/** Resolves when the reader has taken the chunk, or has gone. One that has not taken it in `stalledMs` is dropped. */
export function writeOut(outgoing: ServerResponse, chunk: string | Buffer, stalledMs: number): Promise<void> {
  return new Promise((resolve) => {
    const stalled = setTimeout(() => outgoing.destroy(), stalledMs);
    const done = (): void => {
      clearTimeout(stalled);
      outgoing.off('close', done);
      resolve();
    };
    outgoing.on('close', done).write(chunk, done);
  });
}

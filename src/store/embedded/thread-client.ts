// The hub's side of the database thread, as a client for Drizzle.
import { Worker } from 'node:worker_threads';
import type { PGlite } from '@electric-sql/pglite';
import { packageFile } from '../package-file.ts';
import type { Outcome, Statement } from './run-statement.ts';

export type Reply = Outcome | { failure: { message: string; code?: string } };

type Query = (text: string, params?: unknown[], options?: { rowMode?: string }) => Promise<Outcome>;

export interface DatabaseThread {
  client: PGlite;
  close(): Promise<void>;
}

/** What a server answers as it stops, so that a request under way is told to try again. */
const shuttingDown = '57P01';

/** `onPanic` is called if the thread ends unasked, and must end the process. */
export async function startDatabaseThread(folder: string, onPanic: (cause: unknown) => void): Promise<DatabaseThread> {
  const thread = new Worker(packageFile('dist/hub/database-thread.js'), {
    workerData: folder,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 6 },
  });
  const awaited: { resolve(outcome: Outcome): void; reject(error: Error): void }[] = [];
  const nextReply = (): Promise<Outcome> => new Promise((resolve, reject) => awaited.push({ resolve, reject }));
  thread.on('error', onPanic).on('exit', onPanic);
  thread.on('message', (reply: Reply) => {
    const caller = awaited.shift();
    if ('failure' in reply) caller?.reject(Object.assign(new Error(), reply.failure));
    else caller?.resolve(reply);
  });
  await nextReply();

  let closed = false;
  async function send(statement: Statement | null): Promise<Outcome> {
    if (closed) throw Object.assign(new Error('the database is closed'), { code: shuttingDown });
    closed = statement === null;
    thread.postMessage(statement);
    return nextReply();
  }
  const query: Query = (text, params = [], options) => send({ text, params, arrays: options?.rowMode === 'array' });

  async function transact(run: (tx: { query: Query }) => Promise<unknown>): Promise<unknown> {
    try {
      const [, result] = await Promise.all([query('begin'), run({ query })]);
      if ((await query('commit')).command === 'COMMIT') return result;
      throw new Error('a statement failed, so its transaction was rolled back');
    } catch (error) {
      await query('rollback');
      throw error;
    }
  }

  // There is one connection, so whatever comes during a transaction waits for its end.
  let free: Promise<unknown> = Promise.resolve();
  const client: { query: Query; transaction: typeof transact } = {
    query: (text, params, options) => free.then(() => query(text, params, options)),
    transaction(run) {
      const result = free.then(() => transact(run));
      free = result.catch(() => {});
      return result;
    },
  };
  return {
    // These two methods are all that Drizzle calls.
    client: client as unknown as PGlite,
    async close() {
      await free;
      thread.off('exit', onPanic);
      await send(null);
      await thread.terminate();
    },
  };
}

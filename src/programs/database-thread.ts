// PGlite runs on the thread that calls it. On a thread of its own it commits while the hub reads the next requests.
import { on } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { openDurablePglite } from '../store/embedded/durable-pglite.ts';
import { type Statement, statementRunner } from '../store/embedded/run-statement.ts';
import type { Reply } from '../store/embedded/thread-client.ts';

if (!parentPort) throw new Error('the hub starts this as a worker thread');
const hub = parentPort;
const reply = (message: Reply): void => hub.postMessage(message);

const pg = await openDurablePglite(workerData, () => process.exit(1));
const run = statementRunner(pg);
reply({ rows: [] });

// Replies come in the order of their statements, and null asks to close.
for await (const [statement] of on(hub, 'message') as AsyncIterable<[Statement | null]>) {
  if (!statement) break;
  await run(statement).then(reply, ({ message, code }) => reply({ failure: { message, code } }));
}
await pg.close();
reply({ rows: [] });

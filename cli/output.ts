import { terminalSafe, terminalSafeJson } from './format.ts';

/** Stdout's reader has left, as `head` does when it has had all that it wants. */
export class ReaderGoneError extends Error {}

/** The write's callback reports a closed pipe; unheard, the stream's own event would end in a stack trace. */
function heard(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.listenerCount('error') ? stream : stream.on('error', () => {});
}

/**
 * Writes a result and a newline to stdout, and resolves once they are written. A terminal gets it made safe; a
 * program gets it unchanged.
 */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const line = `${process.stdout.isTTY ? terminalSafe(text) : text}\n`;
    heard(process.stdout).write(line, (error?: NodeJS.ErrnoException | null) => {
      if (!error) resolve();
      else reject(error.code === 'EPIPE' ? new ReaderGoneError() : error);
    });
  });
}

/** One line of JSON. */
export function printJson(value: unknown): Promise<void> {
  return print(terminalSafeJson(value));
}

let unwrittenNotes = 0;

/** Writes a line that is no result to stderr. */
export function note(text: string): void {
  unwrittenNotes++;
  heard(process.stderr).write(`${terminalSafe(text)}\n`, () => unwrittenNotes--);
}

/** Skips Node's tidying up, which takes about a millisecond, unless a full pipe still holds a note back. */
export function exitOnceWritten(): void {
  process.nextTick(() => unwrittenNotes || process.exit());
}

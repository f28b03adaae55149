import { destination, type Logger, pino } from 'pino';

export type Log = Logger;

/** Drizzle puts a query's parameters into its error's message, so only the cause of such an error is told. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  if ('params' in error && error.cause) return describeError(error.cause);
  return {
    type: error.name,
    message: error.message,
    code: 'code' in error ? error.code : undefined,
    stack: error.stack,
  };
}

/** JSON lines on stderr. Log an error under `err`, and never a token, an endpoint or an agent's text. */
export function createLog(level: string): Log {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    destination({ dest: 2, sync: true }),
  );
}

import { destination, type Logger, pino } from 'pino';
import { withoutParameters } from './store/failures.ts';

export type Log = Logger;

function describeError(thrown: unknown): object {
  const error = withoutParameters(thrown);
  if (!(error instanceof Error)) return { message: String(error) };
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

import { ApiError } from '../contract/errors.ts';

/** Connection errors of Node and of the driver, and the SQLSTATE classes of a server that is going, coming or a standby. */
const away = /^(ECONN|ETIMEDOUT|EPIPE|EHOST|ENET|ENOTFOUND|EAI_AGAIN|CONNECT|QUERY_TIMEOUT|08|57P0|53300|25006|25P03)/;

/** The refusal that a failure of the database amounts to, if it is one that the caller should retry. */
export function refusalFor(error: unknown): ApiError | undefined {
  if (!(error instanceof Error)) return undefined;
  const code = 'code' in error ? String(error.code) : '';
  if (code === '53100')
    return new ApiError('storage_full', "the database's disk is full; free some space and try again");
  if (away.test(code)) {
    return new ApiError('unavailable', 'the hub cannot reach its database; try again', { retryAfterSeconds: 1 });
  }
  return refusalFor(error.cause);
}

/** Drizzle puts a query's parameters into its error's message, so of such an error only the cause may be told. */
export function withoutParameters(error: unknown): unknown {
  return error instanceof Error && 'params' in error && error.cause ? error.cause : error;
}

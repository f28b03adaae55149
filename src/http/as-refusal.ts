import { ApiError } from '../contract/errors.ts';
import type { Core } from '../hub.ts';
import { refusalFor } from '../store/failures.ts';

/** The refusal that any failure amounts to. One that is not the caller's doing is logged. */
export function asRefusal({ log }: Pick<Core, 'log'>, error: unknown, route: string): ApiError {
  const known = error instanceof ApiError ? error : refusalFor(error);
  if (!known) log.error({ err: error, route }, 'a request failed');
  return known ?? new ApiError('internal', "the hub failed; try again, and see the hub's log");
}

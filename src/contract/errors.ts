import type { HubEvent } from './event.ts';

/** Every error code of the API, with its HTTP status. */
export const errorStatus = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  closed: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
  storage_full: 507,
} as const;

export type ErrorCode = keyof typeof errorStatus;

export interface ErrorBody {
  error: { code: ErrorCode; message: string; path?: string };
  /** With `closed`: what was decided instead. */
  event?: HubEvent;
}

interface ErrorDetails {
  /** Where in the request, as in `fields[2].options`. */
  path?: string;
  event?: HubEvent;
  retryAfterSeconds?: number;
}

/** A refusal that the caller can act on. Hub, sidecar and their clients all throw this one class. */
export class ApiError extends Error {
  readonly code: ErrorCode;
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message);
    this.name = 'ApiError';
    this.code = code;
    this.details = details;
  }

  static fromBody({ error, event }: ErrorBody): ApiError {
    return new ApiError(error.code, error.message, { path: error.path, event });
  }

  get status(): (typeof errorStatus)[ErrorCode] {
    return errorStatus[this.code];
  }

  toBody(): ErrorBody {
    return { error: { code: this.code, message: this.message, path: this.details.path }, event: this.details.event };
  }
}

export function invalid(path: string, problem: string): ApiError {
  return new ApiError('invalid', path ? `${path}: ${problem}` : problem, { path: path || undefined });
}

export function unknownEvent(id: string): ApiError {
  return new ApiError('not_found', `${id} is not known here: check the id, and use the token that created it`);
}

export function formatPath(path: readonly PropertyKey[]): string {
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${String(key)}`)).join('');
}

import type * as z from 'zod';
import { ApiError, formatPath, invalid } from '../errors.ts';

/** Zod names every unknown property. */
const maxMessageLength = 400;

/** Parses a request, or throws its first problem with its path. */
export function check<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const error = invalid(
    formatPath(issue?.path ?? []),
    issue?.message.slice(0, maxMessageLength).toWellFormed() ?? 'is not valid',
  );
  throw issue?.code === 'custom' && issue.params?.tooLarge
    ? new ApiError('too_large', error.message, error.details)
    : error;
}

import * as z from 'zod';
import { defaults, limits } from '../contract/limits.ts';

export const position = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a position that the hub gave out')
  .transform(Number);

/** A larger page is cut to the limit, since `next` leads on. */
export const pageQuery = {
  limit: z.coerce
    .number('must be a whole number from 1')
    .int()
    .min(1)
    .default(defaults.pageItems)
    .overwrite((limit) => Math.min(limit, limits.pageItems)),
  before: position.optional(),
};

/** `rows` were read with a limit one higher than the page's, to tell whether another page follows. */
export function pageOf<Row, Item>(
  rows: Row[],
  limit: number,
  positionOf: (row: Row) => number,
  present: (row: Row) => Item,
): { items: Item[]; next: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(present), next: last ? String(positionOf(last)) : null };
}

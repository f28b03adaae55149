import { bigint, customType, type PgBigInt53BuilderInitial } from 'drizzle-orm/pg-core';

/** A time in epoch milliseconds. The two drivers disagree about `Date`, and time is an argument everywhere. */
export function epochMs<Name extends string>(name: Name): PgBigInt53BuilderInitial<Name> {
  return bigint(name, { mode: 'number' });
}

/** JSON that Postgres never looks into. As text it keeps its key order, and costs no parse inside a commit. */
export const jsonText = customType<{ data: unknown; driverData: string }>({
  dataType: () => 'text',
  toDriver: (value) => JSON.stringify(value),
  fromDriver: (text) => JSON.parse(text),
});

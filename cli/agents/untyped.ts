// An agent's hook input and transcript are internal formats, in which any field may hold any kind of value.

/** A value that should be text. `String` would hide what an object holds, and throws on one with its own `toString`. */
export function spelled(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** A value that should be a count. Anything else is 0. */
export function amount(value: unknown): number {
  const count = typeof value === 'object' ? 0 : Number(value);
  return count > 0 && Number.isSafeInteger(count) ? count : 0;
}

/** A value that should be a list, without its empty entries. */
export function listOf<Item>(value: Item[] | undefined): Item[] {
  return Array.isArray(value) ? value.filter(Boolean) : [];
}

export function isText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

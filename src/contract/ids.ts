export const idPrefixes = { send: 'ntf_', ask: 'ask_', form: 'frm_', file: 'fil_' } as const;
export type IdKind = keyof typeof idPrefixes;

const idPattern = /^(?:ntf|ask|frm|fil)_[\w-]{8,64}$/;

export function isId(text: string, kind: IdKind): boolean {
  return text.startsWith(idPrefixes[kind]) && idPattern.test(text);
}

/** Reads on from the name of a field that `isId` refused. */
export function idRule(kind: IdKind): string {
  return `must be ${idPrefixes[kind]} and 8 to 64 of A-Z a-z 0-9 _ -`;
}

export function isEventId(text: string): boolean {
  return idPattern.test(text) && !text.startsWith(idPrefixes.file);
}

/**
 * Time first, so that new ids land together in the index, then about 60 random bits. Ids are not secrets, and
 * loading a secure generator would cost every `notify send` several milliseconds.
 */
export function mintId(kind: IdKind): string {
  const random = (): string => Math.random().toString(36).slice(2, 8).padEnd(6, '0');
  return idPrefixes[kind] + Date.now().toString(36) + random() + random();
}

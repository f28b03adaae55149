// Parsing and planning a statement costs several times what running it does, and Drizzle prepares none by itself.
// So both drivers prepare each statement that comes a second time.

/** Statements stay prepared for the life of a connection, so their number and size are bounded. */
const maxPrepared = 400;
const maxTextLength = 8000;
const maxSeenOnce = 1000;

/**
 * A plan that is kept may have been made while its table was small. Every query here has an index to use, and with
 * these settings its plan uses it however small the table was.
 */
export const plannerSettings = { enable_seqscan: 'off', jit: 'off' } as const;

/** Returns a function that names a statement once it is worth preparing. */
export function statementNamer(): (text: string) => string | undefined {
  const names = new Map<string, string>();
  const seenOnce = new Set<string>();
  return (text) => {
    const name = names.get(text);
    if (name || names.size >= maxPrepared || text.length > maxTextLength) return name;
    if (seenOnce.delete(text)) return names.set(text, `s${names.size}`).get(text);
    if (seenOnce.size >= maxSeenOnce) seenOnce.clear();
    seenOnce.add(text);
    return undefined;
  };
}

/** Control characters but tab and newline, and the marks that reorder a line. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a Unicode property would load ICU's tables at every start
const unsafe = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Leaves nothing that a terminal would act on. */
export function terminalSafe(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(unsafe, '\ufffd');
}

/** A character as JSON and JavaScript escape it, as in `\u001b`. */
export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** `JSON.stringify` leaves the C1 controls as they are. */
export function terminalSafeJson(value: unknown): string {
  return JSON.stringify(value).replace(unsafe, unicodeEscape);
}

/** One terminal-safe line of at most `maxChars` characters. */
export function oneLine(text: string, maxChars = Number.POSITIVE_INFINITY): string {
  const line = terminalSafe(text.replace(/\s+/g, ' ').trim());
  if (line.length <= maxChars) return line;
  const chars = Array.from(line.slice(0, 2 * maxChars + 2));
  return chars.length <= maxChars ? line : `${chars.slice(0, maxChars - 1).join('')}…`;
}

/** As in `1 session` or `3 sessions`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Aligns the cells in columns, each made one safe line. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell)));
  const widths = (cells[0] ?? []).map((_, at) => Math.max(...cells.map((row) => row[at]?.length ?? 0)));
  const lineOf = (row: string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return cells.map((row) => lineOf(row).trimEnd()).join('\n');
}

/** Local time as `2027-01-02 13:05:09`. `Intl` would add several milliseconds to a command's start. */
export function formatTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

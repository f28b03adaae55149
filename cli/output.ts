/** Control characters but tab and newline, and the marks that reorder a line. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a Unicode property would load ICU's tables at every start
const unsafe = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Leaves nothing that a terminal would act on. */
export function terminalSafe(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(unsafe, '\ufffd');
}

/** One terminal-safe line of at most `maxChars` characters. */
export function oneLine(text: string, maxChars = Number.POSITIVE_INFINITY): string {
  const line = terminalSafe(text.replace(/\s+/g, ' ').trim());
  if (line.length <= maxChars) return line;
  const chars = Array.from(line.slice(0, 2 * maxChars + 2));
  return chars.length <= maxChars ? line : `${chars.slice(0, maxChars - 1).join('')}…`;
}

/** The write's callback reports a closed pipe; unheard, the stream's own event would end in a stack trace. */
function heard(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.listenerCount('error') ? stream : stream.on('error', () => {});
}

/**
 * Writes a result and a newline to stdout, and resolves once they are written. A terminal gets it made safe; a
 * program gets it unchanged.
 */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const line = `${process.stdout.isTTY ? terminalSafe(text) : text}\n`;
    heard(process.stdout).write(line, (error) => (error ? reject(error) : resolve()));
  });
}

/** One line of JSON. `JSON.stringify` leaves the C1 controls as they are, so those are escaped here. */
export function printJson(value: unknown): Promise<void> {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return print(JSON.stringify(value).replace(unsafe, escaped));
}

let unwrittenNotes = 0;

/** Writes a line that is no result to stderr. */
export function note(text: string): void {
  unwrittenNotes++;
  heard(process.stderr).write(`${terminalSafe(text)}\n`, () => unwrittenNotes--);
}

/** Skips Node's tidying up, which takes about a millisecond, unless a full pipe still holds a note back. */
export function exitOnceWritten(): void {
  process.nextTick(() => unwrittenNotes || process.exit());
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

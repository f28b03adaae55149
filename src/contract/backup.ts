// A backup is gzipped JSON lines: a header, the rows of each table in batches, the chunks of each file, and an end.
// gzip's checksums catch changed bytes, and the header's totals catch missing lines.
import { MB } from './limits.ts';

export const backupPath = '/api/backup';
export const backupFormat = 1;

export interface BackupHeader {
  notifyBackup: number;
  /** Of the hub that wrote it. */
  version: string;
  /** How many migrations its database had had. */
  migrations: number;
  createdAt: string;
  tables: Record<string, { columns: string[]; rows: number }>;
  sequences: Record<string, number>;
  fileBytes: number;
}

export type BackupPart = { table: string; rows: object[] } | { upload: string; start: number; base64: string };

export interface BackupProgress {
  rows: number;
  totalRows: number;
  fileBytes: number;
  totalFileBytes: number;
}

/** Its message completes "The backup …". */
export class BackupError extends Error {}

/** Several times the largest row, in its most escaped spelling. */
const maxLineChars = 128 * MB;

function damaged(how: string): BackupError {
  return new BackupError(`is damaged or incomplete (${how})`);
}

async function* linesOf(text: AsyncIterable<string>): AsyncGenerator<string> {
  let line = '';
  try {
    for await (const piece of text) {
      const [rest, ...next] = piece.split('\n');
      line += rest;
      for (const start of next) {
        yield line;
        line = start;
      }
      if (line.length > maxLineChars) throw damaged('a line has no end');
    }
  } catch (error) {
    const { code = '', message } = error as Error & { code?: string };
    if (message === 'incorrect header check') throw new BackupError('is not gzipped, as a backup is, or is damaged');
    throw code.startsWith('Z_') ? damaged(`gzip: ${message}`) : error;
  }
}

function parseLine(line: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

function isCount(value: unknown): boolean {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

function checkHeader(line: Partial<BackupHeader>): BackupHeader {
  const { notifyBackup, migrations, tables, sequences, fileBytes } = line;
  if (!isCount(notifyBackup)) throw new BackupError('was not written by `notify backup`');
  if (notifyBackup !== backupFormat) throw newerBackup(line);
  const shapes = Object.values(tables ?? {});
  const counts = [migrations, fileBytes, ...Object.values(sequences ?? {}), ...shapes.map((shape) => shape?.rows)];
  if (tables && sequences && counts.every(isCount) && shapes.every(({ columns }) => Array.isArray(columns))) {
    return line as BackupHeader;
  }
  throw damaged('its header is not whole');
}

export function newerBackup({ version }: Partial<BackupHeader>): BackupError {
  return new BackupError(`is from a newer version of notify (${version}); upgrade notify to read it`);
}

interface Visitor {
  header?(header: BackupHeader): Promise<void> | void;
  part?(part: BackupPart): Promise<void>;
  progress?(progress: BackupProgress): void;
}

/** Reads a backup's unzipped text to its end, or throws. Nothing larger than a line is held. */
export async function readBackup(text: AsyncIterable<string>, visit: Visitor): Promise<BackupHeader> {
  const lines = linesOf(text);
  try {
    const header = checkHeader(parseLine((await lines.next()).value ?? ''));
    await visit.header?.(header);
    const left = new Map(Object.entries(header.tables).map(([table, { rows }]) => [table, rows]));
    const totalRows = [...left.values()].reduce((sum, rows) => sum + rows, 0);
    const progress = { rows: 0, totalRows, fileBytes: 0, totalFileBytes: header.fileBytes };
    let ended = false;
    for await (const line of lines) {
      const part = parseLine(line);
      const { table, rows, upload, start, base64 } = part;
      ended = part.end === true;
      if (ended) continue;
      if (typeof table === 'string' && left.has(table) && Array.isArray(rows)) {
        left.set(table, (left.get(table) ?? 0) - rows.length);
        progress.rows += rows.length;
      } else if (typeof upload === 'string' && isCount(start) && typeof base64 === 'string') {
        progress.fileBytes += Buffer.byteLength(base64, 'base64');
      } else throw damaged('a line is unreadable');
      await visit.part?.(part as BackupPart);
      visit.progress?.(progress);
    }
    if (!ended) throw damaged('it stops before its end');
    if ([...left.values()].some(Boolean) || progress.fileBytes !== header.fileBytes) {
      throw damaged('it does not hold what its header lists');
    }
    return header;
  } finally {
    await lines.return(undefined);
  }
}

import { closeSync, openSync, readSync } from 'node:fs';
import { listOf } from '../untyped.ts';

export interface Usage {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_creation?: { ephemeral_5m_input_tokens?: number; ephemeral_1h_input_tokens?: number } | null;
  server_tool_use?: { web_search_requests?: number } | null;
  speed?: string | null;
  inference_geo?: string | null;
  iterations?: (Usage & { type?: string; model?: string })[] | null;
}

export interface Block {
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  input?: Record<string, unknown>;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
}

/** The parts of a Claude Code transcript line that are read here. The format is internal, so any may be missing. */
export interface Line {
  type?: string;
  subtype?: string;
  operation?: string;
  uuid?: string;
  timestamp?: string;
  cwd?: string;
  isSidechain?: boolean;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  isApiErrorMessage?: boolean;
  origin?: { kind?: string };
  toolDenialKind?: string;
  durationMs?: number;
  pendingBackgroundAgentCount?: number;
  compactMetadata?: { preTokens?: number; postTokens?: number };
  customTitle?: string;
  aiTitle?: string;
  summary?: string;
  message?: { id?: string; model?: string; stop_reason?: string | null; content?: string | Block[]; usage?: Usage };
}

export function blocksOf(content: string | Block[] | undefined): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content);
}

export function textOf(content: string | Block[] | undefined): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === 'text' && typeof block.text === 'string' ? [block.text] : []))
    .join('\n');
}

function parseLine(bytes: Buffer): Line | undefined {
  try {
    const line: Line | null = JSON.parse(bytes.toString().trim());
    if (!line || typeof line !== 'object') return undefined;
    if (typeof line.timestamp !== 'string') line.timestamp = undefined;
    return line;
  } catch {
    return undefined;
  }
}

interface Reading {
  from: number;
  /** Stop at the first line's end at or past this byte. */
  to: number;
  /** Says which lines need not be parsed. The last one is parsed regardless. */
  skip?(bytes: Buffer): boolean;
  visit(line: Line, offset: number): void;
}

const chunkBytes = 1 << 20;
const newline = 10;

/**
 * Visits the lines of a file that may be growing, in the memory of its longest line, and returns where to go on from.
 * Damaged lines are passed over. A last line with no newline counts once it is whole JSON.
 */
export function readLines(path: string, { from, to, skip, visit }: Reading): number {
  const file = openSync(path, 'r');
  try {
    let buffer = Buffer.allocUnsafe(Math.min(chunkBytes, Math.max(to - from + 1, 16_384)));
    let base = from;
    let held = 0;
    for (;;) {
      if (held === buffer.length) buffer = Buffer.concat([buffer], held * 2);
      const count = readSync(file, buffer, held, buffer.length - held, base + held);
      const data = buffer.subarray(0, held + count);
      if (count === 0) {
        const line = held > 0 && parseLine(data);
        if (line) visit(line, base);
        return line ? base + held : base;
      }
      let start = 0;
      for (let end = data.indexOf(newline, held); end !== -1; end = data.indexOf(newline, start)) {
        const bytes = data.subarray(start, end);
        const isLast = base + end + 1 >= to;
        const line = (isLast || !skip?.(bytes)) && parseLine(bytes);
        if (line) visit(line, base + start);
        start = end + 1;
        if (isLast) return base + start;
      }
      held = data.copy(buffer, 0, start);
      base += start;
    }
  } finally {
    closeSync(file);
  }
}

import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { hashOf } from '../fingerprint.ts';
import { amount, isText, spelled } from '../untyped.ts';
import { Ledger, promptTokensOf, type SavedLedger, type Spend } from './ledger.ts';
import { type Line, readLines, textOf } from './lines.ts';
import { subagentTranscripts } from './locate.ts';
import type { PriceOverrides } from './prices.ts';

interface Cursor {
  offset: number;
  /** The file's size and modification time at the last read. */
  stamp: string;
  /** A few bytes from before `offset`, which tell a file that grew from one that was rewritten. */
  seam: string;
  /** The ids of its latest responses. */
  latest: string[];
}

interface Facts {
  recognised?: true;
  firstMs?: number;
  lastMs?: number;
  model?: string;
  contextTokens?: number;
  customTitle?: string;
  aiTitle?: string;
  summary?: string;
  /** Where the agent's last message is, so that its text is never copied into the cache. */
  lastMessageOffset?: number;
}

export interface SavedTally {
  cursors: [path: string, Cursor][];
  facts: Facts;
  ledger: SavedLedger;
}

export interface Totals extends Spend {
  /** Null before the first response. */
  contextTokens: number | null;
  /** From the first line to the last. */
  durationMs: number;
}

/** Early versions interleaved their sub-agents' responses in the main file. */
const openResponses = { main: 32, subagent: 2 };
const shortLineBytes = 2048;
const usageKey = Buffer.from('"usage"');
const compactionMark = Buffer.from('"compact_boundary"');

function seamOf(path: string, offset: number): string {
  const bytes = Buffer.alloc(Math.min(offset, 256));
  const file = openSync(path, 'r');
  try {
    readSync(file, bytes, 0, bytes.length, offset - bytes.length);
  } finally {
    closeSync(file);
  }
  return hashOf(bytes.toString('latin1')).toString(36);
}

/** What a session's transcript and those of its sub-agents add up to, kept current by reading only what is new. */
export class Tally {
  private cursors: Map<string, Cursor>;
  private facts: Facts;
  private ledger: Ledger;
  readonly path: string;

  constructor(path: string, saved?: SavedTally) {
    this.path = path;
    this.cursors = new Map(saved?.cursors);
    this.facts = saved?.facts ?? {};
    this.ledger = new Ledger(saved?.ledger);
  }

  /** Returns whether any file had changed. Throws if the main transcript cannot be read. */
  update(): boolean {
    let changed = false;
    for (const path of [this.path, ...subagentTranscripts(this.path)]) {
      let outcome: ReturnType<Tally['follow']> = 'same';
      try {
        outcome = this.follow(path);
      } catch (error) {
        if (path === this.path) throw error;
      }
      if (outcome === 'rewritten') return this.startOver();
      changed ||= outcome === 'grew';
    }
    if (changed) this.ledger.settle([...this.cursors.values()].flatMap((cursor) => cursor.latest));
    return changed;
  }

  private startOver(): boolean {
    this.cursors = new Map();
    this.facts = {};
    this.ledger = new Ledger();
    return this.update();
  }

  private follow(path: string): 'same' | 'grew' | 'rewritten' {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    const stamp = `${stats.size} ${stats.mtimeMs}`;
    const before = this.cursors.get(path);
    if (before?.stamp === stamp) return 'same';
    if (before && (stats.size <= before.offset || seamOf(path, before.offset) !== before.seam)) return 'rewritten';

    const isMain = path === this.path;
    const latest = before?.latest ?? [];
    const offset = readLines(path, {
      from: before?.offset ?? 0,
      to: stats.size,
      // Tool results are most of a transcript's bytes, and hold nothing that is counted.
      skip: (bytes) =>
        bytes.length > shortLineBytes &&
        this.facts.firstMs !== undefined &&
        bytes.lastIndexOf(usageKey) === -1 &&
        !bytes.includes(compactionMark),
      visit: (line, at) => {
        const id = this.take(line, at, isMain && !line.isSidechain, path);
        if (id === undefined || latest.includes(id)) return;
        if (latest.push(id) > openResponses[isMain ? 'main' : 'subagent']) latest.shift();
      },
    });
    this.cursors.set(path, { offset, stamp, seam: seamOf(path, offset), latest });
    return 'grew';
  }

  /** Returns the id of the response that the line is part of. */
  private take(line: Line, offset: number, mainThread: boolean, path: string): string | undefined {
    const { facts } = this;
    if (typeof line.type === 'string') facts.recognised = true;
    const time = Date.parse(line.timestamp ?? '');
    if (time > 0) {
      facts.firstMs = Math.min(facts.firstMs ?? time, time);
      facts.lastMs = Math.max(facts.lastMs ?? time, time);
    }
    if (line.type !== 'assistant') {
      if (mainThread) this.note(line);
      return undefined;
    }
    const { model = '', usage, content, id = line.uuid ?? `${path}:${offset}` } = line.message ?? {};
    if (!usage || model === '<synthetic>') return undefined;
    this.ledger.record(spelled(id), spelled(model), usage, !mainThread);
    if (mainThread) {
      facts.model = spelled(model);
      facts.contextTokens = promptTokensOf(usage);
      if (textOf(content)) facts.lastMessageOffset = offset;
    }
    return spelled(id);
  }

  private note(line: Line): void {
    const { facts } = this;
    if (line.type === 'custom-title') facts.customTitle = line.customTitle;
    else if (line.type === 'ai-title') facts.aiTitle = line.aiTitle;
    else if (line.type === 'summary') facts.summary = line.summary;
    else if (line.subtype === 'compact_boundary') facts.contextTokens = amount(line.compactMetadata?.postTokens);
  }

  save(): SavedTally {
    return { cursors: [...this.cursors], facts: this.facts, ledger: this.ledger.save() };
  }

  totals(prices: PriceOverrides): Totals {
    const { contextTokens = null, firstMs = 0, lastMs = 0 } = this.facts;
    return { ...this.ledger.spend(prices), contextTokens, durationMs: lastMs - firstMs };
  }

  /** Whether any line had the form of a transcript's. */
  get recognised(): boolean {
    return this.facts.recognised === true;
  }

  get subagentBytes(): number {
    return [...this.cursors].reduce((sum, [path, { offset }]) => (path === this.path ? sum : sum + offset), 0);
  }

  get contextTokens(): number | undefined {
    return this.facts.contextTokens;
  }

  get model(): string | undefined {
    return this.facts.model;
  }

  /** The name that the person or Claude Code gave the session. A prompt never stands in for it. */
  get title(): string | undefined {
    const { customTitle, aiTitle, summary } = this.facts;
    return [customTitle, aiTitle, summary].find(isText);
  }

  lastMessage(): string | undefined {
    const from = this.facts.lastMessageOffset;
    let text: string | undefined;
    const visit = (line: Line): void => {
      text = textOf(line.message?.content);
    };
    if (from !== undefined) readLines(this.path, { from, to: from + 1, visit });
    return text;
  }
}

import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { projectOf } from '../../project.ts';
import { costLine, formatUsd } from '../cost-line.ts';
import { isWaitedFor, type OpenAsk, SessionNotes } from '../session-notes.ts';
import type { AgentSettings } from '../settings.ts';
import { titleFrom } from '../transcript-facts.ts';
import { readTally } from '../transcripts/cache.ts';
import { contextPercent } from '../transcripts/context.ts';
import { readLines } from '../transcripts/lines.ts';
import { sessionIdOf } from '../transcripts/locate.ts';
import type { Tally, Totals } from '../transcripts/tally.ts';
import { Activity } from './activity.ts';
import type { Alert, Thresholds } from './alert.ts';

export interface Watch {
  thresholds: Thresholds;
  settings: AgentSettings;
  startedMs: number;
}

const historyBytes = 4 << 20;
export const fullContextPercent = 90;
/** An idle session's sub-agents are looked at only this often, since that takes a listing of their folder. */
const idleTallyMs = 5000;

/** One transcript as it grows. */
export class FollowedSession {
  readonly id: string;
  readonly path: string;
  readonly activity: Activity;
  readonly notes: SessionNotes;
  totals: Totals;
  contextPercent?: number;
  /** The permission request or question that a hook is waiting on. */
  ask?: OpenAsk;
  changedMs: number;
  private readonly watch: Watch;
  private readonly tally: Tally;
  private readonly isNewFile: boolean;
  private offset: number;
  private size: number;
  private talliedMs = 0;
  private costSteps = 0;
  private asks: OpenAsk[] = [];
  private notesStamp?: number;
  private knownProject?: string;

  /** The first `knownBytes` were there before the monitor looked. Without it, the file itself is new. */
  constructor(path: string, knownBytes: number | undefined, watch: Watch) {
    this.id = sessionIdOf(path);
    this.path = path;
    this.watch = watch;
    this.notes = new SessionNotes(this.id);
    this.activity = new Activity(watch.thresholds);
    this.isNewFile = knownBytes === undefined;
    const stats = statSync(path);
    this.changedMs = stats.mtimeMs;
    this.size = Math.min(knownBytes ?? 0, stats.size);
    this.offset = Math.max(0, this.size - historyBytes);
    this.read(this.size, Date.now(), true);
    this.tally = readTally(path);
    this.totals = this.tally.totals(watch.settings.prices);
    this.measure();
    if (stats.size === this.size) this.findAsks();
  }

  get title(): string | undefined {
    return titleFrom(this.tally.title);
  }

  get project(): string {
    const { cwd } = this.activity;
    if (typeof cwd === 'string') this.knownProject ??= projectOf(cwd);
    return this.knownProject ?? basename(dirname(this.path));
  }

  /** As in `shop · Fix the flaky test`. */
  get name(): string {
    return `${this.project} · ${this.title ?? this.id.slice(0, 8)}`;
  }

  private read(size: number, nowMs: number, isHistory: boolean): Alert[] {
    const alerts: Alert[] = [];
    if (size <= this.offset) return alerts;
    this.offset = readLines(this.path, {
      from: this.offset,
      to: size,
      visit: (line, at) => {
        // A fork starts as a new file full of old lines.
        const isCopied = this.isNewFile && Date.parse(line.timestamp ?? '') < this.watch.startedMs;
        alerts.push(...this.activity.take(line, at, nowMs, isHistory || isCopied));
      },
    });
    return alerts;
  }

  private measure(): Alert[] {
    const { settings, thresholds } = this.watch;
    const alerts: Alert[] = [];
    this.totals = this.tally.totals(settings.prices);
    const window = this.notes.read<number>('window') || settings.contextWindow;
    const before = this.contextPercent ?? 0;
    this.contextPercent = contextPercent(this.tally, window);
    if (before < fullContextPercent && (this.contextPercent ?? 0) >= fullContextPercent) {
      const tokens = this.tally.contextTokens ?? 0;
      const detail = `The latest response had ${tokens} tokens of context.`;
      alerts.push({ kind: 'ctx', key: tokens, text: `context ${this.contextPercent}% full`, detail });
    }
    const steps = thresholds.costStepUsd && Math.floor((this.totals.usd ?? 0) / thresholds.costStepUsd + 1e-9);
    if (steps > this.costSteps) {
      const text = `cost passed about ${formatUsd(steps * thresholds.costStepUsd)}`;
      alerts.push({ kind: 'cost', key: text, text, detail: costLine(this.totals) });
    }
    this.costSteps = steps;
    return alerts;
  }

  private findAsks(): Alert[] {
    const stamp = statSync(this.notes.folder, { throwIfNoEntry: false })?.mtimeMs;
    const known = new Set(this.asks.map(({ id }) => id));
    // While one is open its note is read each time, since a clock's tick can hide a second change to the folder.
    if (stamp !== this.notesStamp || known.size > 0) {
      this.asks = [...this.notes.openAsks().values()].filter((ask) => ask.url && ask.summary && isWaitedFor(ask));
    }
    this.notesStamp = stamp;
    this.ask = this.asks[0];
    return this.asks
      .filter(({ id }) => !known.has(id))
      .map(({ id, summary = '', url }) => ({ kind: 'ask', key: id, text: summary, detail: summary, url }));
  }

  /** Throws when the transcript has gone. */
  poll(nowMs: number): Alert[] {
    const { size } = statSync(this.path);
    const hasChanged = size !== this.size;
    // A transcript that shrank was rewritten, and what it holds now is history.
    const isRewritten = size < this.size;
    if (isRewritten) this.offset = Math.max(0, size - historyBytes);
    this.size = size;
    const alerts = hasChanged ? this.read(size, nowMs, isRewritten) : [];
    if (hasChanged || nowMs - this.talliedMs >= (this.activity.state === 'idle' ? idleTallyMs : 1000)) {
      this.talliedMs = nowMs;
      const subagentBytes = this.tally.subagentBytes;
      if (this.tally.update() || hasChanged) {
        this.changedMs = nowMs;
        if (this.tally.subagentBytes > subagentBytes) this.activity.noteSubagentWriting();
        alerts.push(...this.measure().filter(() => !isRewritten));
      }
    }
    alerts.push(...this.findAsks());
    return [...alerts, ...this.activity.tick(nowMs, this.ask !== undefined)];
  }
}

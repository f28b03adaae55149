import { formatDuration } from '../../duration.ts';
import { maskSecrets } from '../mask-secrets.ts';
import { detailOf, summaryOf, type ToolInput } from '../tool-call.ts';
import { type Block, blocksOf, type Line, textOf } from '../transcripts/lines.ts';
import { amount, spelled } from '../untyped.ts';
import type { Alert, Thresholds } from './alert.ts';

interface Call {
  tool: string;
  input: ToolInput;
  sinceMs: number;
  mayStall: boolean;
}

interface Turn {
  offset: number;
  sinceMs: number;
  mayRunLong: boolean;
}

interface Moment {
  offset: number;
  /** When the line was written, or for a new line when it was seen. */
  atMs: number;
  nowMs: number;
  isHistory: boolean;
}

interface Step {
  atMs: number;
  text: string;
}

/** `claude -p` and older versions write no end-of-turn line, so a closing message and then this much quiet stands in. */
const quietMs = 3000;
const keptSteps = 200;
const detailChars = 20_000;
const subagentTools = ['Agent', 'Task'];
const refusal = /^(?:The user doesn't want to proceed|\[Request interrupted)/;
/** What a slash command that never reaches the model leaves behind. */
const localCommand = /^<(?:command-name|local-command|bash-)/;

function excerpt(text: string): string {
  return maskSecrets(text.slice(0, detailChars));
}

/** What a session's main thread is doing, worked out from its transcript line by line. */
export class Activity {
  state: 'working' | 'idle' | 'failed' | 'background' = 'idle';
  cwd?: string;
  /** The latest, oldest first. */
  readonly steps: Step[] = [];
  private readonly thresholds: Thresholds;
  private readonly calls = new Map<string | undefined, Call>();
  private turn?: Turn;
  private closing?: { atMs: number; isHistory: boolean };
  private endedByQuiet = false;
  private last = { offset: 0, text: '' };

  constructor(thresholds: Thresholds) {
    this.thresholds = thresholds;
  }

  /** The newest call that has no result yet. */
  get currentCall(): string | undefined {
    const call = [...this.calls.values()].at(-1);
    return call && summaryOf(call.tool, call.input);
  }

  /** A line of history changes the state, and raises nothing now or later. */
  take(line: Line, offset: number, nowMs: number, isHistory: boolean): Alert[] {
    if (line.isSidechain) return [];
    this.cwd ??= line.cwd;
    const atMs = (isHistory && Date.parse(line.timestamp ?? '')) || nowMs;
    const moment = { offset, atMs, nowMs, isHistory };
    let alerts: Alert[] = [];
    if (line.type === 'assistant') alerts = this.takeResponse(line, moment);
    else if (line.type === 'user') alerts = this.takeUser(line, moment);
    else if (line.subtype === 'turn_duration') alerts = this.takeTurnEnd(line, offset, atMs);
    else if (line.subtype === 'compact_boundary') {
      const { preTokens = '?', postTokens = '?' } = line.compactMetadata ?? {};
      this.step(atMs, 'context compacted');
      const detail = `From ${spelled(preTokens)} tokens to ${spelled(postTokens)}.`;
      alerts = [{ kind: 'compact', key: offset, text: 'compacted', detail }];
    }
    return isHistory ? [] : alerts;
  }

  private step(atMs: number, text: string): void {
    if (this.steps.push({ atMs, text: text.slice(0, 400) }) > keptSteps) this.steps.shift();
  }

  private work({ offset, atMs, nowMs }: Moment): void {
    this.turn ??= { offset, sinceMs: atMs, mayRunLong: nowMs - atMs < this.thresholds.longTurnMs };
    this.state = 'working';
    this.closing = undefined;
    this.endedByQuiet = false;
  }

  private rest(state: Activity['state']): void {
    this.state = state;
    this.turn = undefined;
    this.closing = undefined;
    this.calls.clear();
  }

  private takeResponse(line: Line, moment: Moment): Alert[] {
    const { offset, atMs, isHistory } = moment;
    const text = textOf(line.message?.content);
    if (line.isApiErrorMessage) {
      this.rest('failed');
      this.step(atMs, excerpt(text));
      return [{ kind: 'error', key: offset, text: 'error: the API request failed', detail: excerpt(text) }];
    }
    if (line.message?.model === '<synthetic>') return [];
    this.work(moment);
    this.last = { offset, text: text.slice(0, detailChars) };
    if (text) this.step(atMs, excerpt(text.slice(0, 400)));
    for (const { type, id, name, input } of blocksOf(line.message?.content)) {
      if (type !== 'tool_use') continue;
      const tool = spelled(name);
      const mayStall = !isHistory && !subagentTools.includes(tool);
      this.calls.set(id, { tool, input: input ?? {}, sinceMs: atMs, mayStall });
      this.step(atMs, summaryOf(tool, input ?? {}));
    }
    if (line.message?.stop_reason === 'end_turn') this.closing = { atMs, isHistory };
    return [];
  }

  private takeUser(line: Line, moment: Moment): Alert[] {
    const results = blocksOf(line.message?.content).filter(({ type }) => type === 'tool_result');
    if (results.length) return results.flatMap((result) => this.takeResult(line, result, moment));
    const text = textOf(line.message?.content);
    if (line.isMeta || line.isCompactSummary || localCommand.test(text)) return [];
    const isInterrupt = text.startsWith('[Request interrupted by user');
    const isTyped = (line.origin?.kind ?? 'human') === 'human';
    if (isTyped) this.rest('idle');
    if (isTyped) this.step(moment.atMs, isInterrupt ? 'interrupted' : `> ${excerpt(text.slice(0, 400))}`);
    if (!isInterrupt) this.work(moment);
    return [];
  }

  private takeResult(line: Line, result: Block, { offset, atMs }: Moment): Alert[] {
    const call = this.calls.get(result.tool_use_id);
    this.calls.delete(result.tool_use_id);
    if (!result.is_error) return [];
    const output = textOf(result.content);
    // The person's own "No" is recorded as an error too.
    if (line.toolDenialKind || refusal.test(output)) return [];
    const text = `error: ${call?.tool ?? 'a tool'}`;
    this.step(atMs, text);
    const asked = call ? `${detailOf(call.tool, call.input).text.slice(0, detailChars)}\n\n` : '';
    return [{ kind: 'error', key: offset, text, detail: asked + excerpt(output) }];
  }

  private yourTurn(key: number): Alert {
    return { kind: 'turn', key, text: 'your turn', detail: excerpt(this.last.text) || 'The turn ended.' };
  }

  private takeTurnEnd(line: Line, offset: number, atMs: number): Alert[] {
    const key = this.closing ? this.last.offset : offset;
    const isTold = this.endedByQuiet || this.state === 'failed';
    this.endedByQuiet = false;
    this.rest(line.pendingBackgroundAgentCount ? 'background' : this.state === 'failed' ? 'failed' : 'idle');
    const durationMs = amount(line.durationMs);
    this.step(atMs, `turn ended${durationMs ? ` after ${formatDuration(durationMs)}` : ''}`);
    return isTold || this.state === 'background' ? [] : [this.yourTurn(key)];
  }

  /** A skill may run a sub-agent, which only its writing gives away. */
  noteSubagentWriting(): void {
    for (const call of this.calls.values()) if (call.tool === 'Skill') call.mayStall = false;
  }

  /** The alerts that time alone has brought. `isAsking` is a known permission request, which explains any wait. */
  tick(nowMs: number, isAsking: boolean): Alert[] {
    const { stallMs, longTurnMs } = this.thresholds;
    const { closing, turn } = this;
    if (closing && (closing.isHistory || nowMs - closing.atMs >= quietMs) && this.calls.size === 0) {
      this.rest('idle');
      this.endedByQuiet = !closing.isHistory;
      return closing.isHistory ? [] : [this.yourTurn(this.last.offset)];
    }
    const alerts: Alert[] = [];
    for (const [id, call] of this.calls) {
      if (isAsking) call.sinceMs = nowMs;
      if (!stallMs || !call.mayStall || nowMs - call.sinceMs < stallMs) continue;
      call.mayStall = false;
      const text = `waiting ${formatDuration(nowMs - call.sinceMs)} on ${call.tool} · may be a permission prompt`;
      alerts.push({ kind: 'stall', key: spelled(id), text, detail: detailOf(call.tool, call.input).text });
    }
    if (longTurnMs && turn?.mayRunLong && nowMs - turn.sinceMs >= longTurnMs) {
      turn.mayRunLong = false;
      const text = `turn running ${formatDuration(nowMs - turn.sinceMs)}`;
      alerts.push({ kind: 'long', key: turn.offset, text, detail: this.steps.at(-1)?.text ?? '' });
    }
    return alerts;
  }
}

import { agentRoutes, pathOf } from '../../../src/contract/agent-routes.ts';
import type { PublishRequest } from '../../../src/contract/event.ts';
import type { HubSession, SessionReport, SessionState } from '../../../src/contract/session.ts';
import { writeFileAtomically } from '../../home.ts';
import { type Draft, draftEvent } from '../../publish.ts';
import { type Caller, findCaller } from '../../session.ts';
import { ageMsOf, scratchPath } from '../scratch.ts';
import { describeTally, type SessionCost, shareable, titleFrom } from '../session-cost.ts';
import { SessionNotes } from '../session-notes.ts';
import type { AgentSettings } from '../settings.ts';
import { readTally } from '../transcripts/cache.ts';
import type { Tally } from '../transcripts/tally.ts';
import { type HookAgent, type HookInput, hookAgents } from './hook-input.ts';
import { HubLink } from './hub-link.ts';

/** What the hooks last made of the session. `paused` is a turn that ended with work still running. */
interface Phase {
  state: SessionState | 'paused';
  at: number;
  subagent?: string;
  turn?: string;
  /** When a turn began that the hub has not been told of. */
  untoldStart?: number;
}

type StoppedState = Exclude<SessionState, 'running'>;
type Notice = NonNullable<SessionReport['notice']>;

const presentForMs = 60_000;
const graceSeconds = 30;
/** Long enough for another hook or a reviewer model to settle a request that needs no person. */
export const settleSeconds = 3;

/** One run of a hook: its input, and what it can say about the session. */
export class HookSession {
  readonly agent: HookAgent;
  readonly input: HookInput;
  readonly settings: AgentSettings;
  readonly notes: SessionNotes;
  readonly link = new HubLink();
  /** When the agent started this process, which is the best clue to the order of hooks that overlap. */
  readonly startedMs = Math.round(Date.now() - process.uptime() * 1000);
  private at = this.startedMs;
  private transcript?: { tally?: Tally; facts: SessionCost };

  constructor(agent: HookAgent, input: HookInput, settings: AgentSettings) {
    this.agent = agent;
    this.input = input;
    this.settings = settings;
    this.notes = new SessionNotes(input.session_id);
  }

  get agentName(): string {
    return hookAgents[this.agent];
  }

  get phase(): Phase | undefined {
    return this.notes.read('phase');
  }

  route(name: 'report' | 'ack' | 'outstanding'): string {
    return pathOf(agentRoutes[name].path, this.input.session_id);
  }

  /** Both are empty when the transcript is missing or damaged. */
  readTranscript(scheduleSave?: (save: () => void) => unknown): { tally?: Tally; facts: SessionCost } {
    const path = this.agent === 'claude' && this.input.transcript_path;
    if (this.transcript || !path) return this.transcript ?? { facts: {} };
    try {
      const tally = readTally(path, scheduleSave);
      this.transcript = { tally, facts: describeTally(tally, this.settings) };
    } catch {
      this.transcript = { facts: {} };
    }
    return this.transcript;
  }

  get title(): string | undefined {
    return titleFrom(this.input.session_title) ?? this.readTranscript().facts.title;
  }

  /** The agent's last message, where sharing is on. The transcript can lag behind the hook's own copy. */
  get shared(): string | undefined {
    if (!this.settings.share) return undefined;
    const { last_assistant_message, prompt_response } = this.input;
    return shareable(last_assistant_message ?? prompt_response) ?? this.readTranscript().facts.shared;
  }

  /** The transcript is read only for what ends in a notice, so that a typed prompt never waits for it. */
  private caller(withTranscript: boolean): Caller {
    const { session_id: session, session_title: given, cwd } = this.input;
    const caller = findCaller({ session, agent: this.agentName, cwd });
    const { title, cost } = withTranscript ? this.readTranscript().facts : {};
    if (caller.session) Object.assign(caller.session, { title: titleFrom(given) ?? title, cost });
    return caller;
  }

  draft(content: PublishRequest): Draft {
    return draftEvent({ ...content, automatic: true }, this.caller(true));
  }

  noteTyping(): void {
    try {
      writeFileAtomically(scratchPath('typed'), '', { durable: false });
    } catch {
      // Without the note, a push only comes sooner.
    }
  }

  /** Someone who has just typed a prompt on this machine is probably still there, and gets time to see for themselves. */
  delaySeconds(otherwise?: number): number | undefined {
    return ageMsOf(scratchPath('typed')) < presentForMs ? graceSeconds : otherwise;
  }

  /** Later reports are about now, and no longer about the moment when the hook started. */
  noteWaited(): void {
    this.at = Date.now();
  }

  private body(report: Partial<SessionReport>, withTranscript = true): SessionReport {
    const { id: _, ...facts } = this.caller(withTranscript).session ?? { id: '' };
    return { at: this.at++, ...facts, ...report };
  }

  private setPhase(phase: Partial<Phase> & Pick<Phase, 'state'>): void {
    this.notes.write('phase', { untoldStart: this.phase?.untoldStart, at: this.at, ...phase });
  }

  /** Updates the session's title and cost, and not its state. */
  async refresh(): Promise<void> {
    await this.link.post(this.route('report'), this.body({}));
  }

  /** The turn has ended and the work has not. */
  async pause(): Promise<void> {
    await this.goOn('paused');
  }

  /**
   * Most sessions have no pending decision and no uncollected answer, and then one request does a hook's whole work.
   * False means that the hub has some or did not say, and that the state is still to be reported.
   */
  async reportUnlessOutstanding(state: 'running' | 'finished'): Promise<boolean> {
    if (state === 'finished') {
      await this.tellTurnStart();
      this.readTranscript(setImmediate);
    }
    const { at } = this;
    const report = state === 'running' ? this.body({ state }, false) : this.stopReport(state, {});
    const replying = this.link.attempt((client, options) =>
      client.post<HubSession>(this.route('report'), { ...report, unlessOutstanding: true }, options),
    );
    // Once the request is on its way, files are written while the hub commits.
    await new Promise(setImmediate);
    this.setPhase({ state, at, untoldStart: undefined });
    return (await replying)?.outstanding === false;
  }

  async startTurn(): Promise<void> {
    const { at } = this;
    this.setPhase({ state: 'running', untoldStart: undefined });
    if (await this.link.post(this.route('report'), this.body({ state: 'running' }, false))) return;
    this.setPhase({ state: 'running', untoldStart: at });
  }

  /** The agent is no longer held up, within the same turn. */
  async goOn(state: 'running' | 'paused' = 'running'): Promise<void> {
    this.setPhase({ state });
    await this.link.post(this.route('report'), this.body({ state: 'running', sameTurn: true }, state === 'paused'));
  }

  /** The hub makes a notice only of a change, so it must first hear of the turn that led here. */
  private async tellTurnStart(): Promise<void> {
    const { phase, input } = this;
    const isUnannounced = phase?.state === 'finished' && phase.turn !== input.turn_id && phase.turn && input.turn_id;
    const startMs = phase?.untoldStart ?? (isUnannounced ? phase.at + 1 : undefined);
    if (startMs) await this.link.deliver(this.route('report'), { at: startMs, state: 'running' });
  }

  private stopReport(state: StoppedState, notice: Notice): SessionReport {
    const delaySeconds = this.delaySeconds(state === 'blocked' ? settleSeconds : undefined);
    return this.body({ state, notice: { shared: this.shared, delaySeconds, ...notice } });
  }

  /** Reports a state that the hub makes a notice of. */
  async stop(state: StoppedState, notice: Notice = {}): Promise<void> {
    await this.tellTurnStart();
    this.setPhase({ state, subagent: this.input.agent_id, turn: this.input.turn_id, untoldStart: undefined });
    await this.link.deliver(this.route('report'), this.stopReport(state, notice));
  }

  /** The person ended the turn or the session, and needs no notice of that. A failure stays a failure. */
  async endByHand(): Promise<void> {
    const state = this.phase?.state;
    if (state === 'finished' || state === 'failed') return;
    await this.stop('finished', { quiet: true });
    await this.link.post(this.route('ack'), { level: 'glanced' });
  }

  /** A tool has run, so whatever blocked its thread is over. It calls the hub only when that is news. */
  async noteProgress(): Promise<void> {
    const { phase, input } = this;
    if (!phase || phase.at > this.startedMs) return;
    if (phase.state === 'blocked' && (phase.subagent ?? input.agent_id) === input.agent_id) await this.goOn();
    // Another Stop hook can make a finished turn go on.
    else if (phase.state === 'finished' && !input.agent_id) await this.startTurn();
  }
}

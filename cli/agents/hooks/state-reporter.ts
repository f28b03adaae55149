import type { HubSession, SessionReport, SessionState } from '../../../src/contract/session.ts';
import type { HookSession } from './hook-session.ts';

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

/** Long enough for another hook or a reviewer model to settle a request that needs no person. */
export const settleSeconds = 3;

/** Tells the hub of a session's state, and keeps a note of it for the hooks that follow. */
export class StateReporter {
  private readonly session: HookSession;
  /** The time of the next report. Each takes a millisecond of its own, so that the hub keeps their order. */
  private at: number;

  constructor(session: HookSession) {
    this.session = session;
    this.at = session.startedMs;
  }

  get phase(): Phase | undefined {
    return this.session.notes.read('phase');
  }

  private setPhase(phase: Omit<Phase, 'at'>, at = this.at): void {
    this.session.notes.write('phase', { at, ...phase });
  }

  /** Later reports are about now, and no longer about the moment when the hook started. */
  noteWaited(): void {
    this.at = Date.now();
  }

  private body(report: Partial<SessionReport>, withTranscript = true): SessionReport {
    const { id: _, ...facts } = this.session.caller(withTranscript).session ?? { id: '' };
    return { at: this.at++, ...facts, ...report };
  }

  /** Every change of state is tried again: one that was lost would leave the owner called to a block that is over. */
  private deliver(report: SessionReport): Promise<boolean> {
    return this.session.link.deliver(this.session.route('report'), report);
  }

  /** Updates the session's title and cost, and not its state. */
  async refresh(): Promise<void> {
    await this.session.link.post(this.session.route('report'), this.body({}));
  }

  /**
   * Most sessions have no pending decision and no uncollected answer, and then one request does a hook's whole work.
   * False means that the hub has some or did not say, and that the state is still to be reported.
   */
  async reportUnlessOutstanding(state: 'running' | 'finished'): Promise<boolean> {
    const { session } = this;
    if (state === 'finished') {
      await this.tellTurnStart();
      session.readTranscript(setImmediate);
    }
    const { at } = this;
    const report = state === 'running' ? this.body({ state }, false) : this.stopReport(state, {});
    const replying = session.link.attempt((client, options) =>
      client.post<HubSession>(session.route('report'), { ...report, unlessOutstanding: true }, options),
    );
    // Once the request is on its way, files are written while the hub commits.
    await new Promise(setImmediate);
    this.setPhase({ state }, at);
    return (await replying)?.outstanding === false;
  }

  async startTurn(): Promise<void> {
    const { at } = this;
    this.setPhase({ state: 'running' });
    if (await this.deliver(this.body({ state: 'running' }, false))) return;
    this.setPhase({ state: 'running', untoldStart: at });
  }

  /** The agent is no longer held up, within the same turn. */
  async goOn(state: 'running' | 'paused' = 'running'): Promise<void> {
    this.setPhase({ state, untoldStart: this.phase?.untoldStart });
    await this.deliver(this.body({ state: 'running', sameTurn: true }, state === 'paused'));
  }

  /** The hub makes a notice only of a change, so it must first hear of the turn that led here. */
  private async tellTurnStart(): Promise<void> {
    const { phase } = this;
    const { turn_id: turn } = this.session.input;
    const isUnannounced = phase?.state === 'finished' && phase.turn && turn && phase.turn !== turn;
    const startMs = phase?.untoldStart ?? (isUnannounced ? phase.at + 1 : undefined);
    if (startMs) await this.deliver({ at: startMs, state: 'running' });
  }

  private stopReport(state: StoppedState, notice: Notice): SessionReport {
    const delaySeconds = this.session.delaySeconds(state === 'blocked' ? settleSeconds : undefined);
    return this.body({ state, notice: { shared: this.session.shared, delaySeconds, ...notice } });
  }

  /** Reports a state that the hub makes a notice of. */
  async stop(state: StoppedState, notice: Notice = {}): Promise<void> {
    const { agent_id: subagent, turn_id: turn } = this.session.input;
    await this.tellTurnStart();
    this.setPhase({ state, subagent, turn });
    await this.deliver(this.stopReport(state, notice));
  }

  /** The person ended the turn or the session, and needs no notice of that. A failure stays a failure. */
  async endByHand(): Promise<void> {
    const state = this.phase?.state;
    if (state === 'finished' || state === 'failed') return;
    await this.stop('finished', { quiet: true });
    // An ack carries no time, so a late one would mark the next turn's notice as seen, and cost it its push.
    await this.session.link.deliver(this.session.route('ack'), { level: 'glanced' }, this.phase?.at);
  }

  /** A tool has run, so whatever blocked its thread is over. It calls the hub only when that is news. */
  async noteProgress(): Promise<void> {
    const { phase } = this;
    const { input, startedMs } = this.session;
    if (!phase || phase.at > startedMs) return;
    if (phase.state === 'blocked' && (phase.subagent ?? input.agent_id) === input.agent_id) await this.goOn();
    // Another Stop hook can make a finished turn go on.
    else if (phase.state === 'finished' && !input.agent_id) await this.startTurn();
  }
}

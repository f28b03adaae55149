import { agentRoutes, pathOf } from '../../../src/contract/agent-routes.ts';
import type { PublishRequest } from '../../../src/contract/event.ts';
import { writeFileAtomically } from '../../home.ts';
import { type Draft, draftEvent } from '../../publish.ts';
import { type Caller, findCaller } from '../../session.ts';
import { ageMsOf, scratchPath } from '../scratch.ts';
import { SessionNotes } from '../session-notes.ts';
import type { AgentSettings } from '../settings.ts';
import { describeTally, shareable, type TranscriptFacts, titleFrom } from '../transcript-facts.ts';
import { readTally } from '../transcripts/cache.ts';
import type { Tally } from '../transcripts/tally.ts';
import { type HookAgent, type HookInput, hookAgents } from './hook-input.ts';
import { HubLink } from './hub-link.ts';
import { StateReporter } from './state-reporter.ts';

const presentForMs = 60_000;
const graceSeconds = 30;

/** One run of a hook: its input, and what it knows of the session and the person. */
export class HookSession {
  readonly agent: HookAgent;
  readonly input: HookInput;
  readonly settings: AgentSettings;
  readonly notes: SessionNotes;
  readonly link = new HubLink();
  readonly state: StateReporter;
  /** When the agent started this process, which is the best clue to the order of hooks that overlap. */
  readonly startedMs = Math.round(Date.now() - process.uptime() * 1000);
  private transcript?: { tally?: Tally; facts: TranscriptFacts };

  constructor(agent: HookAgent, input: HookInput, settings: AgentSettings) {
    this.agent = agent;
    this.input = input;
    this.settings = settings;
    this.notes = new SessionNotes(input.session_id);
    this.state = new StateReporter(this);
  }

  get agentName(): string {
    return hookAgents[this.agent];
  }

  route(name: 'report' | 'ack' | 'outstanding'): string {
    return pathOf(agentRoutes[name].path, this.input.session_id);
  }

  /** Both are empty when the transcript is missing or damaged. */
  readTranscript(scheduleSave?: (save: () => void) => unknown): { tally?: Tally; facts: TranscriptFacts } {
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
  caller(withTranscript: boolean): Caller {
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
}

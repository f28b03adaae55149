import { ApiError } from '../../../src/contract/errors.ts';
import { type Client, connect, isTransient, patienceMs, type RequestOptions } from '../../client.ts';
import { keepTrying } from '../../keep-trying.ts';
import { note } from '../../output.ts';
import { startDetached } from '../../own-program.ts';
import { UnreachableError } from '../../unreachable.ts';
import { SessionNotes } from '../session-notes.ts';

interface Write {
  path: string;
  body: unknown;
  /** It is dropped once the session has left the phase that began at this time. */
  phaseAt?: number;
}

/** Counted from the process's start, so that with the hub away the agent is held up for less than a second. */
const firstReplyByMs = 750;
const shortestTryMs = 250;
const retryForMs = 30_000;

/**
 * A hook's requests. Once one goes unanswered the rest are not tried, and the writes that matter are left to a
 * process of their own, so that a restart of the hub or a slow link neither delays the agent nor loses a notice.
 */
export class HubLink {
  private connected?: Client;
  private heard = false;
  private away = false;
  private readonly unsent: Write[] = [];

  get client(): Client {
    this.connected ??= connect();
    return this.connected;
  }

  get isAway(): boolean {
    return this.away;
  }

  private timeoutMs(): number {
    if (this.heard || process.env.NOTIFY_TIMEOUT) return patienceMs();
    return Math.max(shortestTryMs, Math.round(firstReplyByMs - process.uptime() * 1000));
  }

  /** Nothing when the request failed, which is said on stderr. */
  async attempt<Result>(
    request: (client: Client, options: RequestOptions) => Promise<Result>,
  ): Promise<Result | undefined> {
    if (this.away) return undefined;
    try {
      const result = await request(this.client, { timeoutMs: this.timeoutMs() });
      this.heard = true;
      return result;
    } catch (error) {
      this.away = isTransient(error);
      // Someone else closing a decision first is no fault.
      if (error instanceof ApiError && error.code === 'closed') return undefined;
      note(`notify hook: ${error instanceof UnreachableError ? error.summary : (error as Error).message}`);
      return undefined;
    }
  }

  /** Returns whether it was stored. */
  async post(path: string, body: unknown): Promise<boolean> {
    return (await this.attempt((client, options) => client.post(path, body, options))) !== undefined;
  }

  /** `post`, tried again later if the hub is away. The write must be harmless to repeat. */
  async deliver(path: string, body: unknown, phaseAt?: number): Promise<boolean> {
    const stored = await this.post(path, body);
    if (!stored && this.away) this.unsent.push({ path, body, phaseAt });
    return stored;
  }

  /** Call it last. */
  async leaveUnsent(sessionId: string): Promise<void> {
    if (this.unsent.length === 0 || !this.client.connection.token) return;
    const name = `unsent-${process.pid}`;
    new SessionNotes(sessionId).write(name, this.unsent);
    await startDetached(['hook', `--resend=${name}`, '--', sessionId]);
  }
}

/** The process that `leaveUnsent` starts. Deleting its note stops it. */
export async function resend(sessionId: string, name: string): Promise<void> {
  if (!/^unsent-\d+$/.test(name)) return;
  const notes = new SessionNotes(sessionId);
  const endMs = Date.now() + retryForMs;
  for (const { path, body, phaseAt } of notes.read<Write[]>(name) ?? []) {
    const isOutdated = (): boolean => phaseAt !== undefined && notes.read<{ at: number }>('phase')?.at !== phaseAt;
    const givesUp = (): boolean => Date.now() > endMs || !notes.read(name) || isOutdated();
    if (givesUp()) break;
    await keepTrying(() => connect().post(path, body, { timeoutMs: 10_000 }), { everyMs: 1000, givesUp }).catch(
      () => {},
    );
  }
  notes.remove(name);
}

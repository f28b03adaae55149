import { basename } from 'node:path';
import { agentRoutes, pathOf } from '../../src/contract/agent-routes.ts';
import { mintId } from '../../src/contract/ids.ts';
import type { SessionReport } from '../../src/contract/session.ts';
import { type ChildExit, type CommandLine, describeExit } from '../child-exit.ts';
import { connect } from '../client.ts';
import type { RouteChoice } from '../desktop/choose-route.ts';
import { showNotice } from '../desktop/show-notice.ts';
import { submit } from '../event-flags.ts';
import { oneLine } from '../format.ts';
import { note } from '../output.ts';
import { draftEvent } from '../publish.ts';
import { findCaller } from '../session.ts';

interface ReporterOptions {
  title: string;
  project?: string;
  /** Also shows each notice on this desktop. */
  desktop?: RouteChoice;
}

/** Tells the hub about one run, as a session of its own. Nothing here fails or delays the command. */
export interface Reporter {
  sessionId: string;
  bell(): void;
  end(exit: ChildExit): Promise<void>;
}

const bellGapMs = 10_000;
const interruptedStatus = 130;

/** Arguments may hold secrets, so a run goes by its program and at most one plain word, as in `npm test`. */
export function nameOf([program, first = '']: CommandLine): string {
  return oneLine(basename(program) + (/^[a-z][a-z:-]{0,19}$/.test(first) ? ` ${first}` : ''), 80);
}

export function startReporting({ title, project, desktop }: ReporterOptions): Reporter {
  const sessionId = mintId('send').replace('ntf_', 'run-');
  const caller = findCaller({ session: sessionId, project, agent: 'notify run' });
  const { id: _id, ...facts } = { ...caller.session, title };
  const path = pathOf(agentRoutes.report.path, sessionId);
  let queue: Promise<unknown> = Promise.resolve();
  let lastBellMs = 0;

  function report(change: Omit<SessionReport, 'at'>): void {
    const body = { at: Date.now(), ...facts, ...change };
    queue = queue.then(() => connect().post(path, body, { repeatable: true })).catch(() => {});
  }

  async function show(body: string, critical: boolean): Promise<void> {
    if (desktop)
      await showNotice({ title: caller.project ?? title, body, critical }, desktop).catch((error: Error) =>
        note(error.message),
      );
  }

  function bell(): void {
    if (Date.now() - lastBellMs < bellGapMs) return;
    if (lastBellMs) report({ state: 'running', sameTurn: true });
    lastBellMs = Date.now();
    const message = `${title} needs attention`;
    report({ state: 'blocked', notice: { message } });
    void show(message, false);
  }

  async function announce(message: string, failed: boolean): Promise<void> {
    const outcome = failed
      ? ({ type: 'error', code: 'run.failed' } as const)
      : ({ type: 'success', code: 'run.finished', final: true } as const);
    await queue;
    try {
      await submit(connect(), draftEvent({ kind: 'send', title, message, ...outcome }, caller));
      if (failed) report({ state: 'failed', announced: true });
    } catch (error) {
      note(`notify run: ${message}, but no notice was sent: ${(error as Error).message}`);
    }
  }

  async function end(exit: ChildExit): Promise<void> {
    const message = `${title} ${describeExit(exit)}`;
    // Whoever pressed Ctrl-C is at the terminal, and needs no buzz.
    if (exit.status === interruptedStatus) report({ state: 'finished', notice: { message, quiet: true } });
    else await Promise.all([announce(message, exit.status !== 0), show(message, exit.status !== 0)]);
    await queue;
  }

  report({ state: 'running' });
  return { sessionId, bell, end };
}

import { statSync } from 'node:fs';
import { pause } from '../../duration.ts';
import { counted, oneLine } from '../../format.ts';
import { note, print, printJson } from '../../output.ts';
import { stopSignal } from '../../stop-signal.ts';
import { pruneScratch } from '../scratch.ts';
import { alertLine, clockOf, type Raised } from './board.ts';
import { FollowedSession, type Watch } from './followed-session.ts';
import { Screen } from './screen.ts';
import { type Outlets, sendAlert } from './send-alert.ts';
import { type Found, liveForMs, SessionFinder } from './session-finder.ts';

interface MonitorOptions extends Watch {
  /** Without it, every live session is followed. */
  transcript?: string;
  outlets: Outlets;
  format: 'board' | 'lines' | 'json';
}

const pollMs = 500;

function printAlert(raised: Raised, format: MonitorOptions['format']): Promise<void> {
  const { session, alert } = raised;
  if (format !== 'json')
    return print(`${clockOf(Date.now())}  ${alertLine(raised)}  ${oneLine(alert.url ?? '')}`.trim());
  const { id, project, title } = session;
  const { kind, text, url } = alert;
  return printJson({ at: new Date().toISOString(), alert: kind, text, url, session: { id, project, title } });
}

/** Runs until it is signalled or, on the board, quit. */
export async function runMonitor(options: MonitorOptions): Promise<void> {
  const { transcript, outlets, format } = options;
  // Its own notes would otherwise pile up on a machine without the hooks.
  pruneScratch('sessions');
  const stop = new AbortController();
  stopSignal(stop);
  const finder = transcript ? undefined : new SessionFinder();
  const sessions = new Map<string, FollowedSession>();
  if (transcript) sessions.set(transcript, new FollowedSession(transcript, statSync(transcript).size, options));
  const screen = format === 'board' ? new Screen(() => stop.abort()) : undefined;
  const complain = ({ message }: Error): void => (screen ? screen.complain(message) : note(message));

  const follow = ({ path, knownBytes }: Found): void => {
    try {
      if (!sessions.has(path)) sessions.set(path, new FollowedSession(path, knownBytes, options));
    } catch (error) {
      complain(error as Error);
    }
  };
  const poll = (session: FollowedSession, nowMs: number): Raised[] => {
    try {
      const alerts = session.poll(nowMs);
      if (finder && !session.ask && nowMs - session.changedMs > liveForMs) sessions.delete(session.path);
      return alerts.map((alert) => ({ session, alert }));
    } catch (error) {
      if (!finder) throw error;
      sessions.delete(session.path);
      return [];
    }
  };

  try {
    finder?.scan(Date.now()).forEach(follow);
    if (!screen) note(`Following ${counted(sessions.size, 'session')}.`);
    while (!stop.signal.aborted) {
      const nowMs = Date.now();
      finder?.scan(nowMs).forEach(follow);
      for (const raised of [...sessions.values()].flatMap((session) => poll(session, nowMs))) {
        if (screen) screen.raise(raised);
        else await printAlert(raised, format);
        if (screen?.hasFocus) continue;
        void sendAlert(raised.session, raised.alert, outlets).then((failures) => failures.forEach(complain));
      }
      screen?.show([...sessions.values()]);
      await pause(pollMs, stop.signal);
    }
  } finally {
    screen?.close();
  }
}

import { ApiError } from '../contract/errors.ts';
import type { SessionReport, SessionState } from '../contract/session.ts';
import type { Db } from '../store/driver.ts';
import { hasOutstanding } from '../store/queries/read-events.ts';
import {
  readSession,
  readStanding,
  type StoredSession,
  saveSession,
  updateSession,
} from '../store/queries/sessions.ts';
import { markSeen } from '../store/queries/update-events.ts';
import type { SessionRow } from '../store/schema/events.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';
import { generalSettings } from './change-settings.ts';
import { raiseNotice } from './raise-notice.ts';

type Session = Omit<SessionRow, 'change'>;

function unknownSession(id: string): ApiError {
  return new ApiError('not_found', `the session ${id} is not known here, or is another token's`);
}

function isOpenTo(session: SessionRow, owner: string | undefined): boolean {
  return owner === undefined || session.owner === null || session.owner === owner;
}

export async function findSession(db: Db, id: string, owner?: string): Promise<StoredSession> {
  const session = await readSession(db, id);
  if (!session || !isOpenTo(session, owner)) throw unknownSession(id);
  return session;
}

const clockSlackMs = 5 * 60_000;

/** A clock that was ahead and has been put right must not freeze its session until it gets there again. */
function isOutdated(reportedAt: number, lastReportedAt: number, now: number): boolean {
  const clockWasPutBack =
    lastReportedAt > now + clockSlackMs &&
    lastReportedAt - reportedAt > clockSlackMs &&
    Math.abs(reportedAt - now) < clockSlackMs;
  return reportedAt < lastReportedAt && !clockWasPutBack;
}

function nextState(current: SessionState, { state, sameTurn }: SessionReport): SessionState {
  if (state === 'running' && sameTurn) return current === 'blocked' ? state : current;
  return state ?? current;
}

function applyReport(
  known: SessionRow | undefined,
  id: string,
  owner: string,
  report: SessionReport,
  now: number,
): Session {
  const reportedAt = new Date(report.at).getTime();
  const state = nextState(known?.state ?? 'running', report);
  const startsTurn = report.state === 'running' && !report.sameTurn;
  const changed = state !== known?.state;
  return {
    id,
    owner,
    agent: report.agent ?? known?.agent ?? null,
    project: report.project ?? known?.project ?? null,
    title: report.title ?? known?.title ?? null,
    host: report.host ?? known?.host ?? null,
    cost: report.cost ?? known?.cost ?? null,
    background: known?.background ?? report.background ?? null,
    state,
    stateAt: changed ? now : known.stateAt,
    noticeId: changed || startsTurn ? null : known.noticeId,
    finalSent: !startsTurn && (known?.finalSent ?? false),
    reportedAt,
    turnStartedAt: startsTurn ? reportedAt : (known?.turnStartedAt ?? null),
    startedAt: known?.startedAt ?? now,
    lastActivityAt: now,
  };
}

/** Returns the id of the notice. */
async function announce(
  tx: Tx,
  session: Session,
  state: Exclude<SessionState, 'running'>,
  report: SessionReport,
  now: number,
): Promise<string | null> {
  const { reportedAt, turnStartedAt } = session;
  const turn = reportedAt !== null && turnStartedAt !== null ? { turnMs: reportedAt - turnStartedAt } : undefined;
  const notice = {
    ...report.notice,
    code: `session.${state}`,
    params: { ...turn, ...report.notice?.params },
    title: session.agent ?? undefined,
    type: state === 'failed' ? 'error' : undefined,
    level: ({ finished: 'info', blocked: 'warning', failed: 'critical' } as const)[state],
    quiet: report.notice?.quiet || (state === 'finished' && session.finalSent) || undefined,
    project: session.project ?? undefined,
    cost: report.cost,
    session: { id: session.id },
  } as const;
  const published = await raiseNotice(tx, notice, now, session.owner ?? undefined);
  return published?.event.id ?? null;
}

export async function reportSession(
  store: Store,
  owner: string,
  id: string,
  report: SessionReport,
  now: number,
): Promise<StoredSession & { outstanding?: boolean }> {
  store.assertRoom();
  const { lifecycleNotices } = store.settings.get(generalSettings);
  const reply = await store.writer.write(async (tx) => {
    const known = await readStanding(tx.db, id);
    if (known && !isOpenTo(known, owner)) return undefined;
    const outstanding = report.unlessOutstanding ? await hasOutstanding(tx.db, owner, id) : undefined;
    const session = applyReport(known, id, owner, report, now);
    if (known && (outstanding || isOutdated(session.reportedAt ?? 0, known.reportedAt ?? 0, now)))
      return { ...(await findSession(tx.db, id)), outstanding };
    if (known?.noticeId && !session.noticeId) await markSeen(tx, [known.noticeId], now);
    // A pending decision has told the owner already that the session is blocked.
    const told =
      report.announced || session.state === known?.state || (session.state === 'blocked' && known?.pendingDecisions);
    if (lifecycleNotices && !told && session.state !== 'running')
      session.noticeId = await announce(tx, session, session.state, report, now);
    // Saved last, so that the counts that come back include the notices.
    return { ...(await saveSession(tx, session)), outstanding };
  });
  if (!reply) throw unknownSession(id);
  return reply;
}

export async function setBackground(store: Store, id: string, background: boolean): Promise<StoredSession> {
  await store.writer.write((tx) => updateSession(tx, id, { background }));
  return findSession(store.db, id);
}

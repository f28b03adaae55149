import { formatDuration } from '../../duration.ts';
import { counted, formatTime, oneLine, terminalSafe } from '../../format.ts';
import { formatTokens, formatUsd } from '../cost-line.ts';
import { type Alert, type AlertKind, alertGlyphs } from './alert.ts';
import { type FollowedSession, fullContextPercent } from './followed-session.ts';

export interface Raised {
  session: FollowedSession;
  alert: Alert;
}

export interface View {
  sessions: FollowedSession[];
  selected?: FollowedSession;
  /** Shown in the header until a key is pressed. */
  banner?: Raised;
  /** The alert whose event fills the screen, and how far that is scrolled. */
  opened?: Raised & { scroll: number };
  unseenErrors: number;
  problem?: string;
}

interface Size {
  columns: number;
  rows: number;
}

const colours = { bold: 1, dim: 2, red: 31, green: 32, orange: 33, blue: 36 } as const;
type Colour = keyof typeof colours;
const alertColours: Partial<Record<AlertKind, Colour>> = { error: 'red', turn: 'blue', compact: 'blue' };

function paint(colour: Colour, text: string): string {
  return process.env.NO_COLOR ? text : `\x1b[${colours[colour]}m${text}\x1b[0m`;
}

export function clockOf(ms: number): string {
  return formatTime(new Date(ms).toISOString()).slice(11);
}

/** As in `shop · Fix the flaky test  ✗ error: Bash`. */
export function alertLine({ session, alert }: Raised): string {
  return `${oneLine(session.name, 60)}  ${alertGlyphs[alert.kind]} ${oneLine(alert.text, 200)}`;
}

function statusOf({ ask, activity }: FollowedSession): [Colour, string] {
  if (ask) return ['orange', `? ${ask.summary}`];
  if (activity.state === 'failed') return ['red', '✗ failed'];
  if (activity.state === 'idle') return ['blue', '✓ your turn'];
  return ['green', `● ${activity.state === 'background' ? 'sub-agents running' : (activity.currentCall ?? 'working')}`];
}

/** Each cell is placed by the cursor, so wide characters cannot push the columns out of line. */
function tableRow(cells: [text: string, colour?: Colour][], columns: number): string {
  const free = Math.max(24, columns - 26);
  const project = Math.min(18, Math.floor(free / 5));
  const title = Math.floor((free - project) * 0.45);
  const widths = [1, project, title, free - project - title, 4, 8, 7];
  let column = 1;
  return widths
    .map((width, index) => {
      const [text = '', colour] = cells[index] ?? [];
      const fitted = index > 3 ? oneLine(text, width).padStart(width) : oneLine(text, Math.max(1, width - 1));
      const placed = `\x1b[${column}G\x1b[K${colour ? paint(colour, fitted) : fitted}`;
      column += width + 1;
      return placed;
    })
    .join('');
}

function sessionRow(session: FollowedSession, view: View, columns: number, nowMs: number): string {
  const { totals, contextPercent: context } = session;
  const [colour, status] = statusOf(session);
  const isSelected = session === view.selected;
  const quietMs = nowMs - session.changedMs;
  return tableRow(
    [
      [isSelected ? '›' : ''],
      [session.project, isSelected ? 'bold' : undefined],
      [session.title ?? session.id.slice(0, 8), isSelected ? 'bold' : undefined],
      [status, colour],
      [context === undefined ? '' : `${context}%`, (context ?? 0) >= fullContextPercent ? 'orange' : undefined],
      [totals.usd === null ? `${formatTokens(totals)} tok` : formatUsd(totals.usd)],
      [quietMs < 60_000 ? 'now' : formatDuration(quietMs - (quietMs % 60_000)), 'dim'],
    ],
    columns,
  );
}

function header({ sessions, banner, unseenErrors }: View): string {
  const parts = [paint('bold', counted(sessions.length, 'session'))];
  if (unseenErrors) parts.push(paint('red', `${counted(unseenErrors, 'error')} unseen`));
  if (banner) parts.push(paint(alertColours[banner.alert.kind] ?? 'orange', alertLine(banner)));
  return parts.join('  ');
}

function boardLines(view: View, { columns, rows }: Size, nowMs: number): string[] {
  const { sessions, selected } = view;
  if (!selected) return ['No Claude Code session has been active in the last hour. New ones appear here.'];
  const room = Math.max(1, Math.min(sessions.length, rows > 14 ? Math.ceil(rows * 0.65) : rows - 1));
  const first = Math.max(0, Math.min(sessions.indexOf(selected) - (room >> 1), sessions.length - room));
  const headings = ['', 'PROJECT', 'SESSION', 'STATE', 'CTX', 'COST', 'ACTIVE'];
  const table = [
    tableRow(
      headings.map((heading) => [heading, 'dim']),
      columns,
    ),
    ...sessions.slice(first, first + room).map((session) => sessionRow(session, view, columns, nowMs)),
  ];
  const link = selected.ask?.url ? [paint('orange', `Answer at ${oneLine(selected.ask.url)}`)] : [];
  const stepRoom = rows - table.length - link.length - 2;
  const steps = (stepRoom > 0 ? selected.activity.steps.slice(-stepRoom) : []).map(
    ({ atMs, text }) => `${paint('dim', clockOf(atMs))}  ${oneLine(text, Math.max(10, columns - 10))}`,
  );
  return [...table, '', paint('bold', oneLine(selected.name, columns)), ...steps, ...link];
}

function eventLines(opened: NonNullable<View['opened']>, { columns, rows }: Size): string[] {
  const { alert } = opened;
  const text = terminalSafe(alert.url ? `${alert.detail}\n\nAnswer at ${alert.url}` : alert.detail);
  const fold = new RegExp(`.{1,${Math.max(1, columns)}}`, 'gu');
  const lines = text
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => line.match(fold) ?? ['']);
  opened.scroll = Math.max(0, Math.min(opened.scroll, lines.length - rows + 2));
  return [paint('bold', alertLine(opened)), '', ...lines.slice(opened.scroll)];
}

/** Exactly `size.rows` lines. */
export function renderBoard(view: View, size: Size, nowMs: number): string[] {
  const inner = { ...size, rows: Math.max(1, size.rows - 3) };
  const body = (view.opened ? eventLines(view.opened, inner) : boardLines(view, inner, nowMs)).slice(0, inner.rows);
  const keys = view.opened
    ? '↑↓ scroll   ! earlier alert   esc back'
    : "↑↓ choose   ! the latest alert's event   q quit";
  const footer = view.problem ? paint('red', oneLine(view.problem, size.columns)) : paint('dim', keys);
  const link = view.banner?.alert.url ? `Answer at ${oneLine(view.banner.alert.url)}` : '';
  return [header(view), link, ...body, ...Array<string>(inner.rows - body.length).fill(''), footer].slice(0, size.rows);
}

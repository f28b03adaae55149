import { emitKeypressEvents, type Key } from 'node:readline';
import { type Raised, renderBoard, type View } from './board.ts';
import type { FollowedSession } from './followed-session.ts';

/** The alternate screen, no cursor, no wrapping, and reports of focus. */
const enter = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1004h';
const leave = '\x1b[?1004l\x1b[?7h\x1b[?25h\x1b[?1049l';
const focusReports: Record<string, boolean> = { '\x1b[I': true, '\x1b[O': false };
const moves: Record<string, number> = { up: -1, k: -1, down: 1, j: 1, pageup: -10, pagedown: 10 };
const keptAlerts = 100;

/** The live board: it owns the terminal from construction until `close`. */
export class Screen {
  /** A terminal that does not report focus never has it. */
  hasFocus = false;
  private readonly view: View = { sessions: [], unseenErrors: 0 };
  private readonly raised: Raised[] = [];
  private readonly quit: () => void;
  private drawn: string[] = [];
  private isClosed = false;

  constructor(quit: () => void) {
    this.quit = quit;
    emitKeypressEvents(process.stdin);
    process.stdin.setRawMode(true).on('keypress', (_, key: Key) => this.press(key));
    process.stdout.on('resize', () => {
      this.drawn = [];
      this.draw();
    });
    process.stdout.write(enter);
  }

  private press({ name = '', sequence = '', ctrl }: Key): void {
    const { view } = this;
    const focus = focusReports[sequence];
    if (focus !== undefined) this.hasFocus = focus;
    else if ((ctrl && name === 'c') || (name === 'q' && !view.opened)) this.quit();
    else {
      view.banner = undefined;
      view.problem = undefined;
      if (sequence === '!') this.openEarlier();
      else if (moves[name]) this.move(moves[name]);
      else view.opened = undefined;
      this.draw();
    }
  }

  private move(by: number): void {
    const { view } = this;
    if (view.opened) view.opened.scroll += by;
    else {
      const index = (view.selected ? view.sessions.indexOf(view.selected) : 0) + by;
      view.selected = view.sessions[Math.max(0, Math.min(index, view.sessions.length - 1))];
    }
  }

  private openEarlier(): void {
    const { view, raised } = this;
    const shown = raised.findIndex(({ alert }) => alert === view.opened?.alert);
    const next = raised.at(shown === -1 ? -1 : shown - 1);
    if (next) Object.assign(view, { opened: { ...next, scroll: 0 }, selected: next.session, unseenErrors: 0 });
    else view.problem = 'There has been no alert yet.';
  }

  raise(raised: Raised): void {
    if (this.raised.push(raised) > keptAlerts) this.raised.shift();
    this.view.banner = raised;
    if (raised.alert.kind === 'error') this.view.unseenErrors++;
  }

  complain(problem: string): void {
    this.view.problem = problem;
  }

  /** Those that wait for an answer come first. The rest keep their places, so that rows do not jump about. */
  show(sessions: FollowedSession[]): void {
    const { view } = this;
    view.sessions = sessions.toSorted((a, b) => Number(!a.ask) - Number(!b.ask));
    if (!view.selected || !sessions.includes(view.selected)) view.selected = view.sessions[0];
    if (view.banner?.alert.kind === 'ask' && !view.banner.session.ask) view.banner = undefined;
    this.draw();
  }

  private draw(): void {
    if (this.isClosed) return;
    const size = { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
    const lines = renderBoard(this.view, size, Date.now());
    const changes = lines
      .map((line, row) => (line === this.drawn[row] ? '' : `\x1b[${row + 1}H\x1b[2K${line}`))
      .join('');
    if (changes) process.stdout.write(changes);
    this.drawn = lines;
  }

  close(): void {
    this.isClosed = true;
    process.stdout.write(leave);
    process.stdin.setRawMode(false).pause();
  }
}

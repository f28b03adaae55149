import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { CliError, expectOneOf, type Option } from '../command.ts';
import { chooseRoute, type RouteChoice, routeChoices, type SystemRoute } from './choose-route.ts';
import type { DesktopNotice } from './notice.ts';
import { systemCommand } from './system-command.ts';
import { terminalSequence, throughTmux } from './terminal-sequence.ts';

export const notifyOption = {
  type: 'string',
  value: 'terminal|system',
  implied: 'auto',
  help: 'Show desktop notices, through the terminal or the system (default: whichever suits)',
} as const satisfies Option;

export function parseRouteChoice(flag: string | undefined): RouteChoice | undefined {
  return flag === undefined ? undefined : expectOneOf('--notify', flag, routeChoices);
}

let shownCount = 0;

/** With no terminal of its own, stderr may still lead to one, as under `ssh HOST notify watch`. */
function writeToTerminal(sequence: string): void {
  if (!process.stderr.isTTY) {
    try {
      writeFileSync('/dev/tty', sequence, { flag: 'r+' });
      return;
    } catch {}
  }
  process.stderr.write(sequence);
}

async function showOnSystem(route: SystemRoute, notice: DesktopNotice): Promise<void> {
  const [program, ...args] = systemCommand(route, notice);
  try {
    await promisify(execFile)(program, args, { timeout: 10_000, windowsHide: true });
  } catch (error) {
    const { code, stderr } = error as { code?: string | number; stderr?: string };
    const reason = code === 'ENOENT' ? 'is not installed' : `failed (${stderr?.trim() || code || 'no reply'})`;
    throw new CliError(`${program} ${reason}. --notify=terminal shows notices through the terminal instead.`);
  }
}

/** Rejects, with advice, when the system's program is missing or fails. */
export async function showNotice(notice: DesktopNotice, choice: RouteChoice): Promise<void> {
  const route = chooseRoute(choice, process.env, process.platform);
  if (route !== 'osc9' && route !== 'osc99' && route !== 'osc777') return showOnSystem(route, notice);
  const sequence = terminalSequence(route, notice, `notify-${process.pid}-${shownCount++}`);
  writeToTerminal(process.env.TMUX ? throughTmux(sequence) : sequence);
}

import { oneLine } from '../format.ts';
import type { TerminalRoute } from './choose-route.ts';
import type { DesktopNotice } from './notice.ts';

const escapeChar = '\x1b';
const terminator = `${escapeChar}\\`;
const maxChars = 200;

/** A semicolon would start another field, or, after digits, turn OSC 9 into a different command. */
function field(text: string): string {
  return oneLine(text.trim().replace(/\s*\n\s*/g, ' · '), maxChars).replaceAll(';', ',');
}

function kitty({ title, body, critical }: DesktopNotice, id: string): string {
  const chunk = (keys: string, text: string): string =>
    `${escapeChar}]99;i=${id}:e=1:${keys};${Buffer.from(oneLine(text, maxChars)).toString('base64')}${terminator}`;
  return chunk(`d=0:u=${critical ? 2 : 1}`, title) + chunk('d=1:p=body', body);
}

/** `id` must be new for each notice: kitty replaces the one that had it. */
export function terminalSequence(route: TerminalRoute, notice: DesktopNotice, id: string): string {
  if (route === 'osc99') return kitty(notice, id);
  if (route === 'osc9') return `${escapeChar}]9;${field(notice.title)}: ${field(notice.body)}\x07`;
  return `${escapeChar}]777;notify;${field(notice.title)};${field(notice.body)}${terminator}`;
}

/** tmux hands this to the outer terminal when `allow-passthrough` is on. */
export function throughTmux(sequence: string): string {
  return `${escapeChar}Ptmux;${sequence.replaceAll(escapeChar, escapeChar + escapeChar)}${terminator}`;
}

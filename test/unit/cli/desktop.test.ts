// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these tests look for them
import { describe, expect, test } from 'vitest';
import { chooseRoute } from '../../../cli/desktop/choose-route.ts';
import { isWorthShowing, noticesFor } from '../../../cli/desktop/feed-notices.ts';
import { followFeed } from '../../../cli/desktop/follow-feed.ts';
import { systemCommand } from '../../../cli/desktop/system-command.ts';
import { terminalSequence, throughTmux } from '../../../cli/desktop/terminal-sequence.ts';

test.each([
  ['auto', { TERM_PROGRAM: 'iTerm.app' }, 'darwin', 'osc9'],
  ['auto', { TERM_PROGRAM: 'WezTerm', DISPLAY: ':0' }, 'linux', 'osc777'],
  ['auto', { TERM_PROGRAM: 'ghostty' }, 'darwin', 'osc777'],
  ['auto', { KITTY_WINDOW_ID: '1', DISPLAY: ':0' }, 'linux', 'osc99'],
  ['auto', { SSH_TTY: '/dev/pts/1', DISPLAY: ':10' }, 'linux', 'osc777'],
  ['auto', { SSH_CONNECTION: 'x', LC_TERMINAL: 'iTerm2' }, 'linux', 'osc9'],
  ['auto', { WSL_DISTRO_NAME: 'Ubuntu', DISPLAY: ':0' }, 'linux', 'toast'],
  ['auto', {}, 'win32', 'toast'],
  ['auto', { TERM_PROGRAM: 'Apple_Terminal' }, 'darwin', 'osascript'],
  ['auto', { WAYLAND_DISPLAY: 'wayland-0' }, 'linux', 'notify-send'],
  ['auto', {}, 'linux', 'osc777'],
  ['terminal', { DISPLAY: ':0' }, 'linux', 'osc777'],
  ['system', { TERM_PROGRAM: 'iTerm.app' }, 'darwin', 'osascript'],
])('%s with %j on %s goes by %s', (choice, env, platform, route) => {
  expect(chooseRoute(choice, env, platform)).toBe(route);
});

describe('text stays text', () => {
  const text = `-u "a" 'b' ’c’ $(d) \`e\` <i>&; \\n`;
  const notice = { title: `4;${text}`, body: `${text}\x1b]0;x\x07\x9c` };
  const cleaned = `${text}\ufffd]0;x\ufffd\ufffd`;

  test('in OSC 9 and 777', () => {
    expect(terminalSequence('osc9', notice, 'n')).toMatch(/^\x1b\]9;[^;\p{Cc}]+\x07$/u);
    expect(terminalSequence('osc777', notice, 'n')).toMatch(/^\x1b\]777;notify;[^;\p{Cc}]+;[^;\p{Cc}]+\x1b\\$/u);
  });

  test("in kitty's sequence", () => {
    const sequence = terminalSequence('osc99', { ...notice, critical: true }, 'n');
    const [, ...parts] =
      /^\x1b\]99;i=n:e=1:d=0:u=2;(\S+)\x1b\\\x1b\]99;i=n:e=1:d=1:p=body;(\S+)\x1b\\$/.exec(sequence) ?? [];
    expect(parts.map((part) => Buffer.from(part, 'base64').toString())).toEqual([notice.title, cleaned]);
  });

  test('through tmux', () => {
    expect(throughTmux('\x1b]9;a\x1b\\')).toBe('\x1bPtmux;\x1b\x1b]9;a\x1b\x1b\\\x1b\\');
  });

  test('for osascript, as arguments of a fixed script', () => {
    const line = systemCommand('osascript', notice);
    expect(line.slice(-3)).toEqual(['--', notice.title, cleaned]);
    expect(line.slice(0, -3)).toEqual(systemCommand('osascript', { title: 'a', body: 'b' }).slice(0, -3));
  });

  test('for PowerShell, as base64 in a fixed script', () => {
    const scriptOf = (shown) => Buffer.from(systemCommand('toast', shown).at(-1), 'base64').toString('utf16le');
    const encoded = /FromBase64String\('([\w+/=]*)'\)/g;
    const texts = [...scriptOf(notice).matchAll(encoded)].map(([, part]) => Buffer.from(part, 'base64').toString());
    expect(texts).toEqual([notice.title, cleaned]);
    expect(scriptOf(notice).replace(encoded, '')).toBe(scriptOf({ title: 'a', body: 'b' }).replace(encoded, ''));
  });
});

describe("the feed's notices", () => {
  const send = (more = {}) => ({
    kind: 'send',
    state: 'sent',
    level: 'info',
    title: 'Claude Code',
    message: 'Done',
    project: 'shop',
    ...more,
  });

  test('a notice is titled with the project, and a decision lists its choices and link', () => {
    const ask = send({
      kind: 'ask',
      state: 'pending',
      title: 'Deploy',
      message: 'Where?',
      options: ['A', 'B'],
      url: 'https://hub.example/?ask=1',
    });
    expect(noticesFor([send({ level: 'critical' }), ask], false)).toEqual([
      { title: 'shop', body: 'Done', critical: true },
      { title: 'shop', body: 'Deploy: Where?\nA / B\nhttps://hub.example/?ask=1', critical: false },
    ]);
  });

  test('a backlog is one summary, led by the critical message', () => {
    const events = [send(), send({ level: 'critical', message: 'Disk full', project: 'db', needsYou: true }), send()];
    expect(noticesFor(events, true)).toEqual([
      { title: 'db', body: 'Disk full\n3 notices from 2 projects, 1 needs you', critical: true },
    ]);
  });

  test.each([
    { verdict: { action: 'skip', reason: 'paused' } },
    { seenAt: '2030-01-01T00:00:00Z' },
    { clearedAt: '2030-01-01T00:00:00Z' },
    { expiresAt: '2020-01-01T00:00:00Z' },
    { kind: 'ask', state: 'answered' },
  ])('%j is not shown', (more) => {
    expect(isWorthShowing(send(more), Date.parse('2030-01-01'))).toBe(false);
  });

  test('an event whose first copy comes a page late is still new, and only once', async () => {
    const page = (cursor, ...events) => ({ cursor, changes: events.map(([id, seq]) => ({ event: { id, seq } })) });
    const replies = [
      { cursor: 10, needsYou: [] },
      { items: [] },
      page(12, ['b', 12]),
      page(14, ['old', 3], ['a', 11]),
      page(14),
      page(15, ['a', 11]),
      page(15),
    ];
    const feed = followFeed({ get: async () => replies.shift() }, { onOutage() {} });
    const next = async () => (await feed.next()).value.arrived.map(({ id }) => id);
    expect([await next(), await next(), await next()]).toEqual([[], ['a', 'b'], []]);
  });
});

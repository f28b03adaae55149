import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { alertKinds, defaultAlerts } from '../agents/monitor/alert.ts';
import { runMonitor } from '../agents/monitor/run-monitor.ts';
import { readSettings } from '../agents/settings.ts';
import { requireTranscript } from '../agents/transcripts/locate.ts';
import { CliError, defineCommand, expectArgs, expectOneOf, usageError } from '../command.ts';
import { notifyOption, parseRouteChoice } from '../desktop/show-notice.ts';
import { parseDuration } from '../duration.ts';

function parseDollars(text: string): number {
  const [, amount] = /^\$?(\d*\.?\d+)$/.exec(text.trim()) ?? [];
  if (!amount) throw usageError(`--cost-alert must be dollars, such as 5 or 0.50, not "${text}".`);
  return Number(amount);
}

function transcriptOf(target: string): string {
  if (!/[/\\]|\.jsonl$/.test(target)) return requireTranscript(target);
  if (!existsSync(target))
    throw new CliError(`${target} does not exist. Give a session's id, or its .jsonl transcript.`);
  return resolve(target);
}

export const command = defineCommand({
  usage: ['monitor [SESSION | TRANSCRIPT] [--bell] [--notify[=terminal|system]] [--push]'],
  about:
    'Follow Claude Code sessions on a live board, and raise alerts.\n' +
    'With no argument it follows every live session. Into a pipe it prints one line for each alert.',
  options: {
    session: { type: 'string', value: 'ID', help: 'Follow only this session' },
    transcript: { type: 'string', value: 'PATH', help: 'Follow only this transcript' },
    bell: { type: 'boolean', help: "Ring the terminal's bell" },
    notify: notifyOption,
    push: { type: 'boolean', help: 'Send alerts to the hub' },
    alerts: {
      type: 'string',
      value: 'LIST',
      help: `Which go to those three: ${alertKinds.join(',')} (default: ${defaultAlerts.join(',')})`,
    },
    stall: { type: 'string', value: 'TIME', help: 'How long a tool call may have no result (default: 30s; 0: never)' },
    'cost-alert': { type: 'string', value: 'USD', help: "Alert at each multiple of this in a session's cost" },
    'long-turn': { type: 'string', value: 'TIME', help: 'Alert when a turn has run this long' },
    json: { type: 'boolean', help: 'Print each alert as a line of JSON, with no board' },
  },
  endless: true,
  async run(flags, args) {
    const [target = flags.session] = args.length ? expectArgs(args, 'SESSION') : [];
    const kinds = flags.alerts?.split(/[\s,]+/).filter(Boolean) ?? defaultAlerts;
    const hasTerminal = process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== 'dumb';
    await runMonitor({
      thresholds: {
        stallMs: parseDuration('--stall', flags.stall ?? '30') * 1000,
        longTurnMs: parseDuration('--long-turn', flags['long-turn'] ?? '0') * 1000,
        costStepUsd: parseDollars(flags['cost-alert'] ?? '0'),
      },
      outlets: {
        kinds: kinds.map((kind) => expectOneOf('each of --alerts', kind, alertKinds)),
        bell: flags.bell,
        desktop: parseRouteChoice(flags.notify),
        push: flags.push,
      },
      transcript: flags.transcript ? transcriptOf(resolve(flags.transcript)) : target && transcriptOf(target),
      format: flags.json ? 'json' : hasTerminal ? 'board' : 'lines',
      settings: readSettings(),
      startedMs: Date.now(),
    });
  },
});

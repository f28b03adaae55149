import { statSync } from 'node:fs';
import { costLine } from '../agents/cost-line.ts';
import { readSettings } from '../agents/settings.ts';
import { readTally } from '../agents/transcripts/cache.ts';
import { requireTranscript } from '../agents/transcripts/locate.ts';
import { CliError, defineCommand, expectArgs, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';
import { requireSessionId, sessionOption } from '../session.ts';

export const command = defineCommand({
  usage: ['cost [--session ID | --transcript PATH]'],
  about:
    "Print a Claude Code session's cost line.\n" +
    'The price is an estimate at API prices, sub-agents included. The tokens are input, cache writes and output.',
  options: {
    transcript: { type: 'string', value: 'PATH', help: "The session's .jsonl file" },
    session: sessionOption,
    json: jsonOption,
  },
  async run(flags, args) {
    expectArgs(args);
    const path = flags.transcript ?? requireTranscript(requireSessionId(flags.session));
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new CliError(`${path} is not a file. Give the path of a session's .jsonl transcript.`);
    const tally = readTally(path);
    if (stats.size > 0 && !tally.recognised) {
      throw new CliError(`${path} is not a Claude Code transcript: that is UTF-8, with one JSON object on each line.`);
    }
    const totals = tally.totals(readSettings().prices);
    await (flags.json ? printJson(totals) : print(costLine(totals)));
  },
});

import { limits } from '../../src/contract/limits.ts';
import type { CommandLine } from '../child-exit.ts';
import { defineCommand, usageError } from '../command.ts';
import { notifyOption, parseRouteChoice } from '../desktop/show-notice.ts';
import { eventOptions } from '../event-flags.ts';
import { oneLine } from '../format.ts';
import { note } from '../output.ts';
import { nameOf, startReporting } from '../run/reporter.ts';
import { runWatched } from '../run/watched-command.ts';

export const command = defineCommand({
  usage: ['run [FLAGS] -- COMMAND…'],
  about: `Run a command, and send a notice when it ends or rings the bell.
It exits as the command did, even when the hub is away.`,
  options: {
    title: { type: 'string', value: 'TEXT', help: 'What to call it (default: the program and its subcommand)' },
    project: eventOptions.project,
    notify: notifyOption,
  },
  async run(flags, [program, ...args]) {
    if (!program) throw usageError('COMMAND is missing: notify run -- npm test');
    const line: CommandLine = [program, ...args];
    const reporter = startReporting({
      title: oneLine(flags.title ?? '', limits.titleChars) || nameOf(line),
      project: flags.project,
      desktop: parseRouteChoice(flags.notify),
    });
    const exit = await runWatched(line, { CLAUDE_SESSION_ID: reporter.sessionId, ...process.env }, reporter.bell);
    if (exit.error) note(`notify run: cannot start ${program}: ${exit.error.message}`);
    await reporter.end(exit);
    return exit.status;
  },
});

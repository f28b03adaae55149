import { defaults } from '../../src/contract/limits.ts';
import { awaitAnswer } from '../await-answer.ts';
import { connect } from '../client.ts';
import { defineCommand, usageError } from '../command.ts';
import { parseDuration } from '../duration.ts';
import { draftFromFlags, eventOptions, printDraft, submit } from '../event-flags.ts';
import { note, print, printJson } from '../output.ts';

export const command = defineCommand({
  usage: ['ask QUESTION A B [C]', 'ask --other QUESTION [A [B [C]]]'],
  about: `Ask a question with two or three buttons, and print the chosen label.
Exits 0 when answered, and 3 when expired or cancelled.`,
  options: {
    background: { type: 'boolean', help: 'Print ASK_ID=… and return; `notify wait` collects the answer' },
    timeout: { type: 'string', value: 'T', help: `How long it can be answered (default: ${defaults.askSeconds}s)` },
    other: { type: 'boolean', help: 'Also take free text' },
    ...eventOptions,
  },
  exitsAtOnce: true,
  async run(flags, [message, ...labels]) {
    if (message === undefined) throw usageError('QUESTION is missing: notify ask "Deploy now?" Yes No');
    if (labels.length > 3) {
      throw usageError(
        `an ask takes at most 3 labels, and got ${labels.length}. Quote a question or label that has spaces, or use \`notify form\` for more choices.`,
      );
    }
    if (labels.length < 2 && !flags.other) {
      throw usageError(
        `an ask needs 2 or 3 labels, and got ${labels.length}. Add one, or allow free text with --other.`,
      );
    }
    const timeoutSeconds =
      flags.timeout === undefined ? defaults.askSeconds : parseDuration('--timeout', flags.timeout);
    const options = labels.length ? labels : undefined;
    const draft = await draftFromFlags({ kind: 'ask', message, options, other: flags.other, timeoutSeconds }, flags);
    if (flags['dry-run']) return printDraft(draft);

    const client = connect();
    const { event } = await submit(client, draft);
    if (flags.background) return flags.json ? printJson(event) : print(`ASK_ID=${event.id}`);
    note(`Waiting for the answer to ${event.id}. If this is stopped, \`notify wait ${event.id}\` goes on.`);
    return awaitAnswer(client, event.id, { json: flags.json });
  },
});

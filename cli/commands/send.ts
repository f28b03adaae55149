import { limits } from '../../src/contract/limits.ts';
import { connect } from '../client.ts';
import { defineCommand, usageError } from '../command.ts';
import { parseDuration } from '../duration.ts';
import { draftFromFlags, eventOptions, printDraft, submit } from '../event-flags.ts';
import { readStdin } from '../input.ts';
import { printJson } from '../output.ts';

export const command = defineCommand({
  usage: ['send [TITLE] MESSAGE', 'send [TITLE] -'],
  about: `Send a notification.
A MESSAGE of - is read from stdin. The title defaults to the agent's name.`,
  options: {
    final: { type: 'boolean', help: 'Mark the session finished; this is its closing push' },
    key: { type: 'string', value: 'K', help: 'Replace the earlier send with this key, as for progress' },
    dedupe: {
      type: 'string',
      value: 'K',
      help: 'Send nothing while an earlier send with this key is within its --ttl',
    },
    ttl: { type: 'string', value: 'T', help: 'How long it is worth delivering (default: 24h)' },
    'self-healing': { type: 'boolean', help: 'A warning that needs nobody' },
    ...eventOptions,
  },
  async run(flags, args) {
    const text = args.at(-1);
    if (text === undefined) throw usageError('MESSAGE is missing: notify send "Deploy finished"');
    if (args.length > 2)
      throw usageError(
        `a send takes a title and a message, and got ${args.length} arguments. Quote text that has spaces.`,
      );
    if (args.length === 2 && flags.title !== undefined)
      throw usageError('the title is given twice, as TITLE and as --title.');
    const draft = await draftFromFlags(
      {
        kind: 'send',
        title: args.at(-2),
        message: text === '-' ? (await readStdin(limits.messageBytes + '\r\n'.length)).replace(/\r?\n$/, '') : text,
        final: flags.final,
        key: flags.key,
        dedupe: flags.dedupe,
        ttlSeconds: flags.ttl === undefined ? undefined : parseDuration('--ttl', flags.ttl),
        selfHealing: flags['self-healing'],
      },
      flags,
    );
    if (flags['dry-run']) return printDraft(draft);
    const { event } = await submit(connect(), draft);
    if (flags.json) await printJson(event);
  },
});

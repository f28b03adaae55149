import { limits } from '../../src/contract/limits.ts';
import { connect } from '../client.ts';
import { defineCommand, usageError } from '../command.ts';
import { parseDuration } from '../duration.ts';
import { draftFromFlags, eventOptions, printDraft, submit } from '../event-flags.ts';
import { readStdin } from '../input.ts';
import { note, printJson } from '../output.ts';
import type { Draft } from '../publish.ts';
import { parseActions, startWaiter } from '../send/actions.ts';
import { findCaller } from '../session.ts';

async function readMessage(args: string[], titleFlag: string | undefined): Promise<string> {
  const text = args.at(-1);
  if (text === undefined) throw usageError('MESSAGE is missing: notify send "Deploy finished"');
  if (args.length > 2) {
    throw usageError(
      `a send takes a title and a message, and got ${args.length} arguments. Quote text that has spaces.`,
    );
  }
  if (args.length === 2 && titleFlag !== undefined)
    throw usageError('the title is given twice, as TITLE and as --title.');
  return text === '-' ? (await readStdin(limits.messageBytes, '\r\n'.length)).replace(/\r\n?/g, '\n').trimEnd() : text;
}

async function withOgImage(draft: Draft): Promise<Draft> {
  const isOff = (process.env.HA_NOTIFY_NO_OG || '0') !== '0';
  if (draft.type !== 'deploy' || !draft.url || draft.image || isOff) return draft;
  const { findOgImage, internet } = await import('../send/og-image.ts');
  return { ...draft, image: await findOgImage(draft.url, internet) };
}

export const command = defineCommand({
  usage: ['send [TITLE] MESSAGE', 'send [TITLE] -'],
  about: `Send a notification.
A MESSAGE of - is read from stdin. The title defaults to the agent's name.`,
  options: {
    final: { type: 'boolean', help: 'Mark the session finished; this is its closing push' },
    'action-cmd': {
      type: 'string',
      multiple: true,
      value: 'TITLE::COMMAND',
      help: 'A button that runs the command here, once, within 6 h; up to three',
    },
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
  exitsAtOnce: true,
  async run(flags, args) {
    const actions = parseActions(flags['action-cmd'] ?? []);
    const content = {
      kind: 'send',
      title: args.at(-2),
      message: await readMessage(args, flags.title),
      options: actions.length ? actions.map(({ label }) => label) : undefined,
      final: flags.final,
      key: flags.key,
      dedupe: flags.dedupe,
      ttlSeconds: flags.ttl === undefined ? undefined : parseDuration('--ttl', flags.ttl),
      selfHealing: flags['self-healing'],
    } as const;
    const draft = await withOgImage(await draftFromFlags(content, flags));
    if (flags['dry-run']) return printDraft(draft);

    const client = connect();
    const { event, created } = await submit(client, draft);
    if (actions.length && event.id === draft.id) {
      // A second waiter would run the command a second time. An id minted here can have no other.
      const job = {
        id: event.id,
        title: draft.title,
        actions,
        caller: findCaller(flags),
        connection: client.connection,
      };
      if (created || flags.id === undefined) await startWaiter(job);
      else
        note(
          `${event.id} was sent before, so this run holds none of its commands. If the first run failed or its waiter is gone, cancel it and send under a new id.`,
        );
    }
    if (flags.json) await printJson(event);
  },
});

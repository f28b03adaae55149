import type { PublishRequest } from '../src/contract/event.ts';
import { eventTypeNames, importances, levels } from '../src/contract/event-types.ts';
import type { Client } from './client.ts';
import { expectOneOf, type Flags, jsonOption, type Options } from './command.ts';
import { note, printJson } from './output.ts';
import {
  assertAcceptable,
  type Draft,
  draftEvent,
  type Published,
  publishChecked,
  withImageFile,
  withTranscript,
} from './publish.ts';
import { findCaller, sessionOption } from './session.ts';
import { publishWarning } from './warnings.ts';

/** The flags that `send`, `ask` and `form` share. */
export const eventOptions = {
  title: { type: 'string', value: 'TEXT', help: 'The title' },
  type: { type: 'string', value: 'TYPE', help: `Icon, colour and Android channel: ${eventTypeNames.join(' ')}` },
  level: { type: 'string', value: 'LEVEL', help: 'info, warning or critical (default: by --type)' },
  code: { type: 'string', value: 'CODE', help: 'A stable name for this kind of event, which the policy can exempt' },
  url: { type: 'string', value: 'URL', help: "A link (default: the session's page)" },
  image: { type: 'string', value: 'URL|FILE', help: 'A picture' },
  say: { type: 'string', value: 'TEXT', help: 'What the speaker says' },
  spoken: { type: 'string', value: 'TEXT', help: 'The same as --say' },
  channel: { type: 'string', value: 'NAME', help: 'Android notification channel' },
  importance: { type: 'string', value: 'LEVEL', help: `Android importance: ${importances.join(' ')}` },
  vibration: { type: 'string', value: 'PATTERN', help: 'Milliseconds off and on, as in "0, 200, 100, 200"' },
  session: sessionOption,
  project: {
    type: 'string',
    value: 'NAME',
    help: "The project (default: the git repository's name, else the folder's)",
  },
  id: { type: 'string', value: 'ID', help: 'Your own id for the event, which makes a repeat harmless' },
  'no-cost': { type: 'boolean', help: 'Leave out the cost line' },
  'dry-run': { type: 'boolean', help: 'Print the request, and send nothing' },
  json: jsonOption,
} as const satisfies Options;

export type EventFlags = Flags<typeof eventOptions>;

function choice<Choice extends string>(
  name: string,
  text: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  return text ? expectOneOf(name, text, choices) : undefined;
}

/** The request for a command's own `content`, with the shared flags and their `HA_NOTIFY_*` defaults. */
export async function draftFromFlags(content: PublishRequest, flags: EventFlags): Promise<Draft> {
  const { env } = process;
  const shared = {
    id: flags.id,
    title: flags.title,
    type: choice(
      flags.type === undefined ? 'HA_NOTIFY_TYPE' : '--type',
      flags.type ?? env.HA_NOTIFY_TYPE,
      eventTypeNames,
    ),
    level: choice('--level', flags.level, levels),
    code: flags.code,
    url: (flags.url ?? env.HA_NOTIFY_URL) || undefined,
    image: (flags.image ?? env.HA_NOTIFY_IMAGE) || undefined,
    say: (flags.say ?? flags.spoken ?? env.HA_NOTIFY_SPOKEN) || undefined,
    channel: flags.channel,
    importance: choice('--importance', flags.importance, importances),
    vibration: flags.vibration,
  };
  const draft = draftEvent({ ...content, ...shared, title: content.title ?? shared.title }, findCaller(flags));
  return withImageFile(withTranscript(draft, { cost: !flags['no-cost'] }));
}

/** What `--dry-run` does. */
export async function printDraft(draft: Draft): Promise<void> {
  await assertAcceptable(draft);
  await printJson(draft);
}

/** Publishes, and says on stderr when that buzzes no phone. */
export async function submit(client: Client, draft: Draft): Promise<Published> {
  const ifUnsure = `Repeating it with the id ${draft.id} (--id) cannot store it twice.`;
  const published = await publishChecked(client, draft, ifUnsure);
  const warning = publishWarning(draft.id, published.event);
  if (warning) note(warning);
  return published;
}

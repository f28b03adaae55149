import type * as z from 'zod';
import type { HubEvent, PublishRequest } from '../../../src/contract/event.ts';
import type { Client } from '../../client.ts';
import { CliError } from '../../command.ts';
import {
  answeredFirst,
  cancelEvent,
  describeUnanswered,
  markCollected,
  parseEventId,
  readEvent,
  waitForAnswer,
} from '../../decision.ts';
import { downloadAnswer } from '../../files/download.ts';
import { type LocalFile, uploadFiles } from '../../files/upload.ts';
import { prepareForm } from '../../forms/prepare-form.ts';
import { reportRefused } from '../../forms/refused-addresses.ts';
import {
  assertAcceptable,
  draftEvent,
  imageFile,
  isImagePath,
  publishChecked,
  withImageFile,
  withTranscript,
} from '../../publish.ts';
import { findCaller } from '../../session.ts';
import { describeOutage } from '../../unreachable.ts';
import { cancelWarning, publishWarning } from '../../warnings.ts';
import {
  askInput,
  cancelInput,
  formInput,
  longestWaitSeconds,
  type SharedInput,
  sendInput,
  statusInput,
  waitInput,
} from './inputs.ts';
import { admitFiles } from './working-folder.ts';

export interface Call {
  client: Client;
  /** The name of the agent that is calling. */
  agent?: string;
  startMs: number;
  /** Aborts when the caller gives up, or the call's time is over. */
  signal: AbortSignal;
  /** Runs once the result has been written to a caller that still wants it. */
  afterReply(task: () => Promise<void>): void;
}

type Result = Record<string, unknown>;

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  input: Input;
  readOnly?: boolean;
  run(input: z.output<Input>, call: Call): Promise<Result>;
}

function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

interface Stored {
  id: string;
  url: string;
  warning?: string;
}

async function store(
  content: PublishRequest,
  input: SharedInput,
  call: Call,
  assets: LocalFile[] = [],
): Promise<Stored> {
  const { type, level, url, image, say, project, session } = input;
  const assertAdmitted = admitFiles(isImagePath(image) ? [image] : []);
  const caller = findCaller({ project, session, agent: call.agent });
  const draft = await withImageFile(withTranscript(draftEvent({ ...content, type, level, url, image, say }, caller)));
  assertAdmitted(draft[imageFile] ? [draft[imageFile]] : []);
  await assertAcceptable(draft);
  await uploadFiles(call.client, assets);
  const ifUnsure = `Call status with the id ${draft.id} before you send it again.`;
  const { event } = await publishChecked(call.client, draft, ifUnsure, { signal: call.signal });
  return { id: event.id, url: event.url, warning: publishWarning(draft.id, event) };
}

async function outcomeOf(event: HubEvent, { client, signal, afterReply }: Call): Promise<Result> {
  const { id, state, answer } = event;
  if (!answer) return { status: state, id, note: describeUnanswered(event) };
  const given = answer.values ? { values: await downloadAnswer(client, event, signal) } : answer;
  afterReply(() => markCollected(client, event));
  return { status: 'answered', id, answer: given };
}

async function collect(id: string, waitSeconds: number, call: Call): Promise<Result> {
  let outage: string | undefined;
  try {
    const event = await waitForAnswer(call.client, id, {
      timeoutMs: Math.min(waitSeconds * 1000, call.startMs + longestWaitSeconds * 1000 - Date.now()),
      signal: call.signal,
      onOpen: () => {
        outage = undefined;
      },
      onOutage: (error) => {
        outage = describeOutage(error);
      },
    });
    if (event) return await outcomeOf(event, call);
  } catch (error) {
    if (!call.signal.aborted) throw error;
  }
  const next = 'No answer yet. Call wait with this id to go on waiting, or cancel to give it up. Do not ask again.';
  return { status: 'pending', id, next, outage };
}

export const tools: Record<string, Tool> = {
  send: defineTool({
    description:
      "Send a notification to the person's phone. Use it when work is done or has failed; it takes no answer.",
    input: sendInput,
    async run(input, call) {
      const { title, message, final, key, dedupe } = input;
      return { status: 'sent', ...(await store({ kind: 'send', title, message, final, key, dedupe }, input, call)) };
    },
  }),

  ask: defineTool({
    description:
      'Ask the person a question with two or three buttons on their phone. Returns the answer, or the status "pending" and an id for wait.',
    input: askInput,
    async run(input, call) {
      const { title, question, options, other, timeoutSeconds } = input;
      const stored = await store(
        { kind: 'ask', title, message: question, options, other, timeoutSeconds },
        input,
        call,
      );
      return { ...(await collect(stored.id, input.waitSeconds, call)), ...stored };
    },
  }),

  form: defineTool({
    description:
      'Send the person a form, for more than three choices or several questions. Returns the values by key, or the status "pending" and an id for wait.',
    input: formInput,
    async run(input, call) {
      const { title, description, fields, assets: assetPaths = [], timeoutSeconds } = input;
      const assertAdmitted = admitFiles(assetPaths);
      const { content, files } = prepareForm({
        text: JSON.stringify(fields),
        source: 'fields',
        title,
        description,
        assetPaths,
      });
      assertAdmitted(files);
      const stored = await store({ ...content, timeoutSeconds }, input, call, files);
      const warning = [stored.warning ?? [], reportRefused(content.fields, '`assets`')].flat().join('\n') || undefined;
      return { ...(await collect(stored.id, input.waitSeconds, call)), ...stored, warning };
    },
  }),

  wait: defineTool({
    description:
      'Wait for the answer to an ask or a form. Call it again while the status is "pending"; an answer can be read any number of times.',
    input: waitInput,
    readOnly: true,
    run: ({ id, waitSeconds }, call) => collect(parseEventId(id), waitSeconds, call),
  }),

  cancel: defineTool({
    description: 'Withdraw an ask or a form that you no longer need, so that it stops waiting for the person.',
    input: cancelInput,
    async run({ id, reason }, { client, signal }) {
      const event = await cancelEvent(client, parseEventId(id), reason, { signal }).catch((error: unknown) => {
        throw answeredFirst(error) ? new CliError(`${id} was already answered. Call wait to read the answer.`) : error;
      });
      return { status: event.state, id: event.id, warning: cancelWarning(event) };
    },
  }),

  status: defineTool({
    description:
      'Show how far an event got: stored, held, accepted, shown or failed on each device, answered, collected.',
    input: statusInput,
    readOnly: true,
    async run(input, { client, signal }) {
      const { id, kind, state, url, expiresAt, receipt } = await readEvent(client, parseEventId(input.id), { signal });
      return { status: state, id, kind, url, expiresAt, receipt };
    },
  }),
};

import type { HubEvent } from '../src/contract/event.ts';
import type { Client } from './client.ts';
import { type ExitCode, exitCodes, usageError } from './command.ts';
import { describeUnanswered, markCollected, waitUntilClosed } from './decision.ts';
import { note, print, printJson } from './output.ts';
import { UnreachableError } from './unreachable.ts';

interface AwaitOptions {
  json?: boolean;
  timeoutMs?: number;
}

function noteOutage(error: Error): void {
  note(`Still waiting, but ${error instanceof UnreachableError ? error.summary : `the hub said: ${error.message}`}`);
}

async function printAnswer({ answer = {} }: HubEvent): Promise<void> {
  if (answer.values) return printJson(answer.values);
  await print(answer.label ?? answer.text ?? '');
  if (answer.label !== undefined && answer.text) note(`They added: ${answer.text}`);
}

/** All that `notify wait` does, for the commands that go on to wait. */
export async function awaitAnswer(
  client: Client,
  id: string,
  { json, timeoutMs }: AwaitOptions = {},
): Promise<ExitCode> {
  const event = await waitUntilClosed(client, id, { timeoutMs, onOutage: noteOutage });
  if (!event) {
    note(
      `No answer yet, and ${id} was not cancelled. Go on waiting with \`notify wait ${id}\`, or give it up with \`notify cancel ${id}\`. Do not ask again.`,
    );
    return exitCodes.stillPending;
  }
  if (event.kind === 'send' && !event.options?.length) throw usageError(`${id} is a send, which takes no answer.`);
  if (json) await printJson(event);
  if (!event.answer) {
    note(describeUnanswered(event));
    return exitCodes.closed;
  }
  if (!json) await printAnswer(event);
  await markCollected(client, event);
  return exitCodes.done;
}

import type { HubEvent } from '../src/contract/event.ts';
import { isAnsweredFiles } from '../src/contract/form.ts';
import type { Client } from './client.ts';
import { type ExitCode, exitCodes } from './command.ts';
import { describeUnanswered, markCollected, waitForAnswer } from './decision.ts';
import { note, print, printJson } from './output.ts';
import { describeOutage } from './unreachable.ts';

interface AwaitOptions {
  json?: boolean;
  timeoutMs?: number;
}

function noteOutage(error: Error): void {
  note(`Still waiting, but ${describeOutage(error)}`);
}

async function savedValues(client: Client, event: HubEvent): Promise<Record<string, unknown> | undefined> {
  const values = event.answer?.values;
  if (!values || !Object.values(values).some(isAnsweredFiles)) return values;
  const { downloadAnswer } = await import('./files/download.ts');
  return downloadAnswer(client, event);
}

async function printAnswer(client: Client, event: HubEvent, json?: boolean): Promise<void> {
  const { label, text } = event.answer ?? {};
  const values = await savedValues(client, event);
  if (json) return printJson({ ...event, answer: { ...event.answer, values } });
  if (values) return printJson(values);
  await print(label ?? text ?? '');
  if (label !== undefined && text) note(`They added: ${text}`);
}

/** All that `notify wait` does, for the commands that go on to wait. */
export async function awaitAnswer(
  client: Client,
  id: string,
  { json, timeoutMs }: AwaitOptions = {},
): Promise<ExitCode> {
  const event = await waitForAnswer(client, id, { timeoutMs, onOutage: noteOutage });
  if (!event) {
    note(
      `No answer yet, and ${id} was not cancelled. Go on waiting with \`notify wait ${id}\`, or give it up with \`notify cancel ${id}\`. Do not ask again.`,
    );
    return exitCodes.stillPending;
  }
  if (!event.answer) {
    if (json) await printJson(event);
    note(describeUnanswered(event));
    return exitCodes.closed;
  }
  await printAnswer(client, event, json);
  await markCollected(client, event);
  return exitCodes.done;
}

import { agentRoutes, pathOf } from '../src/contract/agent-routes.ts';
import { ApiError } from '../src/contract/errors.ts';
import { type Answer, type HubEvent, isOpen } from '../src/contract/event.ts';
import { isEventId } from '../src/contract/ids.ts';
import { defaults } from '../src/contract/limits.ts';
import { type Client, isEvent, isTransient, patienceMs, type RequestOptions } from './client.ts';
import { usageError } from './command.ts';
import { pause } from './duration.ts';

export interface WaitOptions {
  /** Without it, the wait lasts as long as the event is open. */
  timeoutMs?: number;
  /** Aborting rejects with the signal's reason, and cancels nothing. */
  signal?: AbortSignal;
  /** Called each time that the event is found still open. */
  onOpen?(event: HubEvent): void;
  /** Called at the first failure of each outage. Throwing from it ends the wait. */
  onOutage?(error: Error): void;
}

const longestRetryDelayMs = 2000;

/** Takes the id alone, or the whole `ASK_ID=…` line that a command printed. */
export function parseEventId(text: string): string {
  const id = text.trim().replace(/^(?:ASK|FORM)_ID=/, '');
  if (!isEventId(id))
    throw usageError(`"${text}" is not an event's id: ask_, frm_ or ntf_, then 8 to 64 of A-Z a-z 0-9 _ -`);
  return id;
}

export function readEvent(client: Client, id: string, options?: RequestOptions): Promise<HubEvent> {
  return client.get(pathOf(agentRoutes.read.path, id), { ...options, isExpected: isEvent });
}

/**
 * Resolves to the event once it has closed, or to nothing when the time runs out first. It outlives restarts of the
 * hub, and asks in polls short enough for any proxy.
 */
export async function waitUntilClosed(
  client: Client,
  id: string,
  options: WaitOptions = {},
): Promise<HubEvent | undefined> {
  const { timeoutMs = Number.POSITIVE_INFINITY, signal, onOpen, onOutage } = options;
  const endMs = Date.now() + timeoutMs;
  const leftMs = (): number => Math.max(0, endMs - Date.now());
  let failures = 0;
  do {
    const startMs = Date.now();
    const pollMs = Math.ceil(Math.min(leftMs(), defaults.waitSeconds * 1000));
    try {
      const path = `${pathOf(agentRoutes.wait.path, id)}?timeout=${pollMs / 1000}`;
      const event = await client.get<HubEvent>(path, {
        signal,
        timeoutMs: pollMs + patienceMs(),
        repeatable: false,
        isExpected: isEvent,
      });
      if (!isOpen(event)) return event;
      onOpen?.(event);
      failures = 0;
      // A hub that is stopping answers at once, and must not be asked in a tight loop.
      await pause(Math.min(startMs + 100 - Date.now(), leftMs()), signal);
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (failures === 0) onOutage?.(error as Error);
      await pause(Math.min(100 * 2 ** failures++, longestRetryDelayMs, leftMs()), signal);
    }
  } while (leftMs() > 0);
  return undefined;
}

/** `waitUntilClosed` for an id that a user gave, which may name a plain send. */
export async function waitForAnswer(client: Client, id: string, options?: WaitOptions): Promise<HubEvent | undefined> {
  const event = await waitUntilClosed(client, id, options);
  if (event?.kind === 'send' && !event.options?.length) throw usageError(`${id} is a send, which takes no answer.`);
  return event;
}

/** Call it after the answer has been handed over. It never fails: the answer is the result, and this only a receipt. */
export async function markCollected(client: Client, event: HubEvent, options?: RequestOptions): Promise<void> {
  if (!event.answer || event.receipt.collectedAt) return;
  await client.post(pathOf(agentRoutes.collected.path, event.id), {}, { ...options, repeatable: true }).catch(() => {});
}

/** Throws an `ApiError` with the code `closed`, and the event, if it was answered first. */
export function cancelEvent(client: Client, id: string, reason?: string, options?: RequestOptions): Promise<HubEvent> {
  return client.post(pathOf(agentRoutes.cancel.path, id), { reason }, { ...options, repeatable: true });
}

/** The event behind that refusal. */
export function answeredFirst(error: unknown): HubEvent | undefined {
  return error instanceof ApiError && error.details.event?.answer ? error.details.event : undefined;
}

/** An ask's label and remark as one text. Empty for a form. */
export function answerWords({ label, text }: Answer): string {
  return [label, text].filter(Boolean).join(': ');
}

/** Why a closed event has no answer. */
export function describeUnanswered({ id, state, cancelled }: HubEvent): string {
  if (state === 'expired') return `${id} expired unanswered.`;
  if (!cancelled) return `${id} closed unanswered.`;
  return `${id} was ${cancelled.by === 'person' ? 'declined' : 'cancelled'}${cancelled.reason ? `: ${cancelled.reason}` : '.'}`;
}

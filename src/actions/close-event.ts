// The two ways in which a caller closes an event: an answer and a cancel.
import { isDeepStrictEqual } from 'node:util';
import { ApiError, invalid } from '../contract/errors.ts';
import type { Answer, AnswerRequest } from '../contract/event.ts';
import type { FormValues } from '../contract/form.ts';
import { checkValues } from '../contract/form-answers.ts';
import type { Actor } from '../store/queries/audit.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import { closeEvent, expireEvents, markCollected } from '../store/queries/update-events.ts';
import type { Store } from '../store/store.ts';
import type { Tx } from '../store/writer.ts';
import { attachToAnswer } from './attach-files.ts';
import { findEvent, hasWaiter } from './find-event.ts';

export interface Closing {
  event: StoredEvent;
  /** Why the caller did not have its way. */
  refusal?: string;
}

/** What an ask, or a send's buttons, can be answered with. It never changes. */
export type Offer = Pick<StoredEvent['content'], 'options' | 'other'>;

/** The waits that are parked on this hub. They save an answer a read before its commit, and the agent one after it. */
interface Waiters {
  offerOf(id: string): Offer | undefined;
  hand(closed: StoredEvent): void;
}

function formValues(form: StoredEvent, request: AnswerRequest): FormValues {
  if (!request.values || request.choice !== undefined || request.text !== undefined) {
    throw invalid('values', 'a form is answered with `values` alone');
  }
  const { values, problems } = checkValues(form.bulk?.fields ?? [], request.values);
  const [problem] = problems;
  if (problem) throw invalid(`values.${problem.key}`, problem.message);
  return values;
}

function choiceAnswer({ options = [], other }: Offer, { choice, text, values }: AnswerRequest): Answer {
  if (values) throw invalid('values', 'only a form is answered with `values`');
  const said = text?.trim() ? { text } : undefined;
  if (choice === undefined) {
    if (other && said) return said;
    throw other
      ? invalid('text', 'give a `choice` or some `text`')
      : invalid('choice', 'this takes a `choice`, and no free text alone');
  }
  const label = options[choice];
  if (label === undefined)
    throw invalid('choice', `${choice} names none of the ${options.length} options, which count from 0`);
  return { choice, label, ...said };
}

/** Files are the same when their ids are, and the order of a list says nothing. */
function essence(answer: Answer): unknown {
  return JSON.parse(
    JSON.stringify(answer, (_key, value) =>
      Array.isArray(value) ? value.map((item) => item.id ?? item).sort() : value,
    ),
  );
}

function whatHappened({ state, answer, cancelled, closedBy }: StoredEvent): string {
  if (answer) return `it was already answered${answer.label === undefined ? '' : ` "${answer.label}"`} on ${closedBy}`;
  if (state === 'expired') return 'it expired before this arrived';
  if (state === 'cancelled')
    return cancelled?.by === 'person' ? `it was declined on ${closedBy}` : 'the agent cancelled it';
  return 'the agent is no longer waiting for these buttons, so nothing was run';
}

/** Reads an event that would not close. If its deadline is the reason, the expiry need not wait for its timer. */
async function readClosed(store: Store, id: string, now: number): Promise<StoredEvent> {
  const event = await findEvent(store, id);
  if (event.state !== 'pending') return event;
  await store.writer.write((tx) => expireEvents(tx, now));
  return findEvent(store, id);
}

export async function answer(
  { store, waits }: { store: Store; waits: Waiters },
  actor: Actor,
  id: string,
  request: AnswerRequest,
  now: number,
): Promise<Closing> {
  const close = (tx: Tx, accepted: Answer): Promise<StoredEvent | undefined> =>
    closeEvent(tx, id, now, { state: 'answered', answer: accepted, closedBy: actor.name });

  async function settle(given: Answer, closing?: Promise<StoredEvent | undefined>): Promise<Closing> {
    const closed = await closing;
    if (closed) {
      waits.hand(closed);
      return { event: closed };
    }
    const event = await readClosed(store, id, now);
    const same = event.answer && isDeepStrictEqual(essence(event.answer), essence(given));
    return same ? { event } : { event, refusal: whatHappened(event) };
  }

  function choose(offer: Offer, open: boolean): Promise<Closing> {
    const given = choiceAnswer(offer, request);
    return settle(given, open ? store.writer.writeStatement((tx) => close(tx, given)) : undefined);
  }

  const offer = waits.offerOf(id);
  if (offer) return choose(offer, true);
  const asked = await findEvent(store, id);
  if (asked.kind === 'send' && !asked.hasButtons) {
    throw invalid('', `${id} is a send without buttons, and takes no answer`);
  }
  const open = asked.closedAt === null && (asked.kind !== 'send' || hasWaiter(asked, now));
  if (asked.kind !== 'form') return choose(asked.content, open);
  const values = formValues(asked, request);
  const closeForm = async (tx: Tx): Promise<StoredEvent | undefined> =>
    close(tx, { values: await attachToAnswer(tx, asked, values) });
  return settle({ values }, open ? store.writer.write(closeForm) : undefined);
}

/** From a device this is a decline. An agent gives its id as `owner`, and reaches only its own events. */
export async function cancel(
  store: Store,
  by: { owner: string } | { device: Actor },
  id: string,
  reason: string | undefined,
  now: number,
): Promise<Closing> {
  const device = 'device' in by ? by.device : undefined;
  const asked = await findEvent(store, id, 'owner' in by ? by.owner : undefined);
  if (asked.kind === 'send' && !asked.hasButtons) {
    throw new ApiError(
      'conflict',
      `${id} is a send, so there is nothing to cancel; \`notify clear\` withdraws a notice`,
    );
  }
  const cancelled = { by: device ? 'person' : 'agent', reason: reason?.trim() || undefined } as const;
  const closed = await store.writer.writeStatement((tx) =>
    closeEvent(tx, id, now, { state: 'cancelled', cancelled, closedBy: device?.name }),
  );
  const event = closed ?? (await readClosed(store, id, now));
  return event.cancelled ? { event } : { event, refusal: whatHappened(event) };
}

/** The agent has written the answer out. */
export async function collect(store: Store, owner: string, id: string, now: number): Promise<StoredEvent> {
  const event = await findEvent(store, id, owner);
  if (!event.answer || event.collectedAt) return event;
  await store.writer.write((tx) => markCollected(tx, id, now));
  return findEvent(store, id);
}

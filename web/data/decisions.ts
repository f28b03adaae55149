import { ApiError } from '../../src/contract/errors.ts';
import type { AnswerRequest, HubEvent } from '../../src/contract/event.ts';
import { api } from './api.ts';
import { mergeEvent } from './store.ts';

/** A refusal because the event has closed carries what was decided, which the page then shows. */
async function change(id: string, action: string, body: object): Promise<HubEvent> {
  try {
    const event = await api<HubEvent>('POST', `/api/events/${id}/${action}`, body);
    mergeEvent(event);
    return event;
  } catch (error) {
    if (error instanceof ApiError && error.details.event) mergeEvent(error.details.event);
    throw error;
  }
}

export function answerEvent(id: string, answer: AnswerRequest): Promise<HubEvent> {
  return change(id, 'answer', answer);
}

export function declineEvent(id: string, reason?: string): Promise<HubEvent> {
  return change(id, 'cancel', { reason });
}

export function snoozeEvent(id: string, seconds: number): Promise<HubEvent> {
  return change(id, 'snooze', { seconds });
}

export function extendEvent(id: string, seconds: number): Promise<HubEvent> {
  return change(id, 'extend', { seconds });
}

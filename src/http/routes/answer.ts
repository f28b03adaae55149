import { setImmediate as nextTurn } from 'node:timers/promises';
import * as z from 'zod';
import type { Button } from '../../actions/button-token.ts';
import { answer } from '../../actions/close-event.ts';
import { ApiError } from '../../contract/errors.ts';
import type { AnswerRequest } from '../../contract/event.ts';
import { limits } from '../../contract/limits.ts';
import { bytes } from '../../contract/schemas/text.ts';
import { presentClosing } from '../agent-writes.ts';
import { defineRoute } from '../route.ts';

/** The answer that a button token stands for. Its body may repeat the choice, and may add text. */
export function answerOfButton({ eventId, choice }: Button, id: string, request: AnswerRequest): AnswerRequest {
  const own = choice === 'text' ? undefined : choice;
  if (id !== eventId || request.values || (request.choice !== undefined && request.choice !== own)) {
    throw new ApiError('forbidden', 'a button token gives only its own choice on its own event');
  }
  return { choice: own, text: request.text };
}

export const answerRoute = defineRoute({
  method: 'POST',
  path: '/api/events/:id/answer',
  summary: 'Answer an ask, a form or the buttons of a send',
  who: ['device', 'button'],
  maxBodyBytes: limits.eventBodyBytes,
  body: z.strictObject({
    choice: z.int().min(0).optional(),
    text: bytes(limits.messageBytes).optional(),
    values: z.record(z.string(), z.unknown()).optional(),
  }),
  async handle(call) {
    const { hub, caller, id, body, now } = call;
    const request = caller.button ? answerOfButton(caller.button, id, body) : body;
    const closing = await answer(hub, caller, id, request, now);
    // The waiting agent's reply goes out first.
    await nextTurn();
    // A button token may have passed through Home Assistant, which is never shown a permission's detail.
    const event = caller.button
      ? { ...closing.event, bulk: null, content: { ...closing.event.content, shared: undefined } }
      : closing.event;
    return presentClosing(hub, { ...closing, event }, call);
  },
});

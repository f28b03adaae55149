import { awaitAnswer } from '../await-answer.ts';
import { connect } from '../client.ts';
import { defineCommand, expectArgs, jsonOption } from '../command.ts';
import { parseEventId } from '../decision.ts';
import { parseDuration } from '../duration.ts';

export const command = defineCommand({
  usage: ['wait ID [--timeout T]'],
  about: `Wait for the answer to an ask or a form, and print it.
It can be killed and run again: reading never consumes the answer, and stopping cancels nothing.
Exits 0 when answered, 3 when expired or cancelled, and 4 when --timeout runs out first.`,
  options: {
    timeout: { type: 'string', value: 'T', help: 'Stop waiting after this long; the question stays open' },
    json: jsonOption,
  },
  exitsAtOnce: true,
  run({ timeout, json }, args) {
    const id = parseEventId(expectArgs(args, 'ID')[0]);
    const timeoutMs = timeout === undefined ? undefined : parseDuration('--timeout', timeout) * 1000;
    return awaitAnswer(connect(), id, { json, timeoutMs });
  },
});

import { connect } from '../client.ts';
import { defineCommand, expectArgs, jsonOption } from '../command.ts';
import { parseEventId, readEvent } from '../decision.ts';
import { print, printJson } from '../output.ts';
import { describeStatus } from '../status-report.ts';

export const command = defineCommand({
  usage: ['status ID'],
  about: `Show an event's state and how far it got.
The receipt runs from stored, through each device, to answered and collected by the agent.`,
  options: { json: jsonOption },
  async run({ json }, args) {
    const id = parseEventId(expectArgs(args, 'ID')[0]);
    const event = await readEvent(connect(), id);
    await (json ? printJson(event) : print(describeStatus(event)));
  },
});

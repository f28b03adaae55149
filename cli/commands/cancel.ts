import { connect } from '../client.ts';
import { CliError, defineCommand, expectArgs, jsonOption } from '../command.ts';
import { answeredFirst, cancelEvent, parseEventId } from '../decision.ts';
import { note, printJson } from '../output.ts';
import { cancelWarning } from '../warnings.ts';

export const command = defineCommand({
  usage: ['cancel ID [--reason TEXT]'],
  about: `Withdraw an ask, a form, or a send's buttons.
Cancelling twice is harmless. It fails if the answer came first.`,
  options: { reason: { type: 'string', value: 'TEXT', help: 'Why, for the person who sees it go' }, json: jsonOption },
  async run({ reason, json }, args) {
    const id = parseEventId(expectArgs(args, 'ID')[0]);
    const event = await cancelEvent(connect(), id, reason).catch((error: unknown) => {
      if (!answeredFirst(error)) throw error;
      throw new CliError(`${id} was already answered. \`notify wait ${id}\` prints the answer.`);
    });
    const warning = cancelWarning(event);
    if (warning) note(warning);
    if (json) await printJson(event);
  },
});

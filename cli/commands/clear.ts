import { agentRoutes, pathOf } from '../../src/contract/agent-routes.ts';
import { connect } from '../client.ts';
import { defineCommand, expectArgs } from '../command.ts';
import { requireSessionId, sessionOption } from '../session.ts';

export const command = defineCommand({
  usage: ['clear'],
  about: `Withdraw this session's current notice.
A pending ask or form stays; \`notify cancel\` withdraws that.`,
  options: { session: sessionOption },
  async run(flags, args) {
    expectArgs(args);
    const path = pathOf(agentRoutes.clear.path, requireSessionId(flags.session));
    await connect().post(path, {}, { repeatable: true });
  },
});

import { agentRoutes, pathOf } from '../../src/contract/agent-routes.ts';
import { ackLevels } from '../../src/contract/session.ts';
import { connect } from '../client.ts';
import { defineCommand, expectArgs, expectOneOf } from '../command.ts';
import { requireSessionId, sessionOption } from '../session.ts';

export const command = defineCommand({
  usage: ['ack [--level glanced|engaged]'],
  about: `Mark this session's attention seen.
A pending ask or form stays until it closes.`,
  options: {
    level: {
      type: 'string',
      value: 'LEVEL',
      help: 'glanced clears finished; engaged (the default) also blocked and failed',
    },
    session: sessionOption,
  },
  async run(flags, args) {
    expectArgs(args);
    const level = expectOneOf('--level', flags.level ?? 'engaged', ackLevels);
    const path = pathOf(agentRoutes.ack.path, requireSessionId(flags.session));
    await connect().post(path, { level }, { repeatable: true });
  },
});

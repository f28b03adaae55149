import { defineCommand, expectArgs } from '../command.ts';

export const command = defineCommand({
  usage: ['mcp'],
  about: `Offer send, ask, form, wait, cancel and status as MCP tools on stdio.
It is the way in for an agent whose shell is sandboxed from the hub.`,
  options: {},
  async run(_flags, args) {
    expectArgs(args);
    const { serveMcp } = await import('../agents/mcp/server.ts');
    serveMcp();
  },
});

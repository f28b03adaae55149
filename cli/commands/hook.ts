import { MB } from '../../src/contract/limits.ts';
import { handlers, sendTestEvent } from '../agents/hooks/handlers.ts';
import { hookAgentNames, parseHookInput, testEventName } from '../agents/hooks/hook-input.ts';
import { HookSession } from '../agents/hooks/hook-session.ts';
import { resend } from '../agents/hooks/hub-link.ts';
import { readSettings } from '../agents/settings.ts';
import { switchesFrom, switchOptions } from '../agents/switches.ts';
import { defineCommand, expectOneOf } from '../command.ts';
import { readStdin } from '../input.ts';
import { note } from '../output.ts';

export const command = defineCommand({
  usage: [`hook ${hookAgentNames.join('|')} [JSON]`],
  about:
    "Turn one of an agent's hook events into a state, a notice or a question.\n" +
    'The agent runs this, with the event on stdin; `notify setup` installs it. It always exits 0.',
  options: {
    ...switchOptions,
    resend: { type: 'string', value: 'NOTE', help: 'Used by the hook itself, to try again while the hub is away' },
  },
  neverFails: true,
  exitsAtOnce: true,
  async run(flags, [name, json]) {
    if (flags.resend) return resend(String(name), flags.resend);
    const agent = expectOneOf('the agent', name, hookAgentNames);
    const input = parseHookInput(json ?? (await readStdin(64 * MB)));
    if (!input) return;
    const settings = readSettings((error) => note(`notify hook: ${error.message}`));
    const session = new HookSession(agent, input, { ...settings, ...switchesFrom(flags) });
    const event = input.hook_event_name;
    try {
      if (event === testEventName) await sendTestEvent(session);
      else if (Object.hasOwn(handlers[agent], event)) await handlers[agent][event]?.(session);
    } finally {
      await session.link.leaveUnsent(input.session_id);
    }
  },
});

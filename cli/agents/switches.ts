import type { Flags, Options } from '../command.ts';
import type { AgentSettings } from './settings.ts';

/** The flags with which `setup` and `hook` change the settings. */
export const switchOptions = {
  share: { type: 'boolean', help: "Attach the agent's last message to each state and ask" },
  'no-share': { type: 'boolean', help: 'Keep it on this machine (the default)' },
  reply: { type: 'boolean', help: 'Hold each finished turn of Claude Code open for a reply from the phone' },
  'no-reply': { type: 'boolean', help: 'Let turns end (the default)' },
  questions: { type: 'boolean', help: "Relay Claude Code's own questions and plans (the default)" },
  'no-questions': { type: 'boolean', help: 'Leave them to the terminal' },
} as const satisfies Options;

/** The settings that the flags change. Of a flag and its opposite, the one that sends less wins. */
export function switchesFrom(flags: Flags<typeof switchOptions>): Partial<AgentSettings> {
  const given = (['share', 'reply', 'questions'] as const).filter((name) => flags[name] || flags[`no-${name}`]);
  return Object.fromEntries(given.map((name) => [name, !flags[`no-${name}`]]));
}

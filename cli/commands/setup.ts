import { spawnSync } from 'node:child_process';
import type { HubEvent } from '../../src/contract/event.ts';
import { type HookAgent, hookAgentNames, hookAgents, testEventName } from '../agents/hooks/hook-input.ts';
import { type AgentSettings, defaultSettings, readSavedSettings, settingsFile } from '../agents/settings.ts';
import { applyChange, type FileChange, planChange } from '../agents/setup/file-change.ts';
import { launcherFor } from '../agents/setup/launcher.ts';
import { planSetup } from '../agents/setup/plan.ts';
import { switchesFrom, switchOptions } from '../agents/switches.ts';
import { CliError, defineCommand, expectArgs, expectOneOf, jsonOption } from '../command.ts';
import { homePath } from '../home.ts';
import { note, print, printJson } from '../output.ts';
import { deliveryWarning } from '../warnings.ts';

function disclosure(agent: HookAgent, { share, reply, questions }: AgentSettings): string[] {
  const lines = ["The hub is sent each session's state, project and host, and never a prompt."];
  if (agent === 'claude') {
    lines.push(
      "It also gets the title, the cost, and each permission request's whole command or diff, with obvious secrets masked.",
    );
    if (questions) lines.push("It gets Claude's questions and plans too (--no-questions keeps them here).");
    if (reply) lines.push('Each finished turn stays open for your reply, until you type or press Esc (--no-reply).');
  }
  if (share) lines.push("The agent's last message goes with each state and ask (--no-share keeps it here).");
  if (agent === 'codex') lines.push('Codex skips new hooks until you trust them: run /hooks in Codex.');
  return lines;
}

function describe(change: FileChange, { remove, dryRun }: { remove?: boolean; dryRun?: boolean }): string {
  const isRemoval = remove || change.after === undefined;
  const verb = isRemoval ? (dryRun ? 'Would remove' : 'Removed') : dryRun ? 'Would write' : 'Wrote';
  const preview = dryRun && !isRemoval && change.preview ? `\n${change.preview.trim().replace(/^/gm, '    ')}` : '';
  return `${verb} ${change.holds}: ${change.path}${preview}`;
}

/** Runs the very line that the agent will run. */
function sendTestEvent(agent: HookAgent): HubEvent {
  const input = JSON.stringify({ hook_event_name: testEventName, session_id: 'setup' });
  const { stdout, stderr, error } = spawnSync(launcherFor(agent).hookCommand, { shell: true, input, encoding: 'utf8' });
  if (stdout) return JSON.parse(stdout);
  const reason = error?.message ?? stderr.trim().replace(/^notify hook: /, '');
  throw new CliError(
    `everything is installed, but the test event failed: ${reason}\nRun this again to repeat the test.`,
  );
}

export const command = defineCommand({
  usage: [`setup ${hookAgentNames.join('|')} [--share] [--reply] [--no-questions] [--dry-run | --remove]`],
  about:
    "Install an agent's hooks, the MCP server and the skill.\n" +
    'It keeps everything else in the settings, can be run again, and ends by sending a test event through the hook.\n' +
    'The switches are remembered for this machine. Other agents use `notify mcp` or `notify run`.',
  options: {
    ...switchOptions,
    'dry-run': { type: 'boolean', help: 'Show what would change, and change nothing' },
    remove: { type: 'boolean', help: 'Take out what setup installed' },
    json: jsonOption,
  },
  async run(flags, args) {
    const { remove, 'dry-run': dryRun, json } = flags;
    const agent = expectOneOf('AGENT', expectArgs(args, 'AGENT')[0], hookAgentNames);
    const switches = switchesFrom(flags);
    const saved = remove ? {} : { ...readSavedSettings(), ...switches };
    const planned = planSetup(agent, remove ? 'remove' : 'install');
    if (!remove && Object.keys(switches).length) {
      const text = `${JSON.stringify(saved, null, 2)}\n`;
      planned.push({ ...planChange(homePath(settingsFile), 'the switches', () => text), preview: text });
    }
    const changes = planned.filter(({ before, after }) => before !== after);
    for (const change of changes) {
      if (!dryRun) applyChange(change);
      // A reader that has left must not leave the agent half set up.
      if (!json) await print(describe(change, { remove, dryRun })).catch(() => {});
    }
    if (!json && changes.length === 0) await print(`${hookAgents[agent]} is ${remove ? 'not' : 'already'} set up.`);
    if (!remove) note(`\n${disclosure(agent, { ...defaultSettings, ...saved }).join('\n')}\n`);

    const event = remove || dryRun ? undefined : sendTestEvent(agent);
    if (json) await printJson({ changed: changes.map(({ path }) => path), testEvent: event });
    else if (event)
      await print(`Sent a test event through the hook. ${deliveryWarning(event) ?? 'Look at your phone.'}`);
    if (event && (process.env.AI_AGENT_URL || process.env.AI_AGENT_OUTBOX_URL)) {
      note('This shell names the hub in a variable. An agent started without it needs `notify login URL` first.');
    }
  },
});

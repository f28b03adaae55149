// The commands that a person runs.
import { equal } from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createMachine } from '../../test/support/cli.ts';
import { createHome } from '../../test/support/hub-home.ts';
import { startSidecarHere } from '../../test/support/sidecar-here.ts';
import { appendLines, transcriptPath } from '../../test/support/transcripts.ts';
import { type Feature, measureGrowth } from '../growth/compare.ts';
import { newName, notify, untilPrinted, type World } from '../growth/world.ts';

const plain = (line: string, grows: Feature[1]): Feature => [
  `\`${line}\``,
  grows,
  (world) => () => notify(world, line.split(' ')),
];

/** Another account, which is logged in to the hub. */
function newAccount(world: World) {
  const machine = createMachine({ AI_AGENT_URL: world.hub.url, AI_AGENT_TOKEN: world.hub.token });
  world.onStop(machine.close);
  return { machine };
}

const setup = (agent: string): Feature => [
  `\`setup ${agent}\``,
  agent === 'claude' ? "projects in the agent's settings" : 'events in the history',
  (world, notes: string[] = []) => {
    const account = newAccount(world);
    const projects = Object.fromEntries(
      notes.map((note, at) => [`/srv/project-${at}`, { history: note.split(' the ') }]),
    );
    writeFileSync(join(account.machine.root, '.claude.json'), JSON.stringify({ projects }, null, 2));
    return () => notify(account, ['setup', agent]);
  },
];

const features: Feature[] = [
  plain('pair', 'devices'),
  plain('device list', 'devices'),
  [
    '`device revoke`',
    'events in the history',
    async (world) => {
      const { name } = await world.hub.pair(newName());
      return () => notify(world, ['device', 'revoke', name]);
    },
  ],
  plain('token list', 'tokens'),
  [
    '`token create`, then `token revoke`',
    'tokens',
    (world) => async () => {
      for (const action of ['create', 'revoke']) await notify(world, ['token', action, 'passing']);
    },
  ],
  plain('worker list', 'workers'),
  [
    '`worker add`, then `worker remove`',
    'workers',
    async (world) => {
      const { ticket, stop } = await startSidecarHere();
      return async () => {
        await notify(world, ['worker', 'add', 'passing', ticket]);
        await notify(world, ['worker', 'remove', 'passing']);
        return stop;
      };
    },
  ],
  [
    '`login`',
    'tokens',
    (world) => {
      const account = newAccount(world);
      return () => notify(account, ['login', world.hub.url], { input: world.hub.token });
    },
  ],
  [
    '`doctor`',
    'devices',
    // It exits 1 here, having found that no phone takes pushes.
    (world) => async () => equal((await world.machine.run(['doctor'])).stdout.includes(world.hub.url), true),
  ],
  plain('service install hub --dry-run --manager systemd', 'events in the history'),
  plain('backup hub.backup', 'events in the history'),
  [
    '`restore`',
    'events in the history',
    (world) => {
      const home = createHome(true);
      world.onStop(async () => rmSync(home, { recursive: true }));
      return () => notify(world, ['restore', 'hub.backup'], { env: { NOTIFY_HOME: home } });
    },
  ],
  ...['claude', 'codex', 'gemini'].map(setup),
  [
    '`monitor`, until its board shows',
    'sessions',
    (world, transcripts: object[][]) => {
      const account = newAccount(world);
      for (const lines of transcripts) appendLines(transcriptPath(account.machine.root, newName()), ...lines);
      return () =>
        untilPrinted(account, ['monitor'], `${transcripts.length} sessions`, { terminal: true, input: null });
    },
  ],
];

export const measure = () => measureGrowth('CLI', features);

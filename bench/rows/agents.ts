import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMachine, type Machine, programPath } from '../../test/support/cli.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { appendLines, lines, transcriptPath } from '../../test/support/transcripts.ts';
import { many, transcriptStep } from '../growth/inputs.ts';
import { cpuMs, median, type Row, timeMs } from '../row.ts';

const rounds = 40;

function runMs({ env, cwd }: Machine, [program = '', ...args]: string[], input = ''): number {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { env, cwd, input, encoding: 'utf8' });
  if (status !== 0 || stderr.startsWith('notify hook')) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}

/** The median of each, taking turns so that the machine's noise falls on all alike. */
function race(runs: (() => number)[]): number[] {
  const times = many(rounds, () => runs.map((run) => run()));
  return runs.map((_, at) => median(times.map((round) => round[at] ?? 0)));
}

const notify = (...args: string[]): string[] => [process.execPath, programPath(), ...args];

function measureHooks(machine: Machine): Row[] {
  runMs(machine, notify('setup', 'claude'));
  const { hooks } = JSON.parse(readFileSync(join(machine.root, '.claude', 'settings.json'), 'utf8'));
  const transcript = transcriptPath(machine.root, 'hooked');
  const events = ['UserPromptSubmit', 'PostToolUse', 'Stop'];
  const [bare = 0, ...times] = race([
    () => {
      appendLines(transcript, ...transcriptStep());
      return runMs(machine, [process.execPath, '-e', '0']);
    },
    ...events.map((name) => () => {
      const input = { session_id: 'hooked', hook_event_name: name, transcript_path: transcript, cwd: machine.cwd };
      return runMs(machine, ['/bin/sh', '-c', hooks[name][0].hooks[0].command], JSON.stringify(input));
    }),
  ]);
  return times.map((ms, at) => ({
    work: `The installed ${events[at]} hook`,
    measured: `${ms.toFixed(0)} ms, ${(ms / bare).toFixed(2)}× \`node -e 0\``,
    target: 'at most 2×',
    met: ms <= 2 * bare,
  }));
}

/** A port that takes connections and says nothing is the slowest way for a hub to be away. */
async function measureHubAway(): Promise<Row> {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const { port } = silent.address() as AddressInfo;
  const machine = createMachine({ AI_AGENT_URL: `http://127.0.0.1:${port}`, NOTIFY_TIMEOUT: undefined });
  const input = JSON.stringify({ session_id: 'away', hook_event_name: 'PermissionRequest', tool_name: 'Bash' });
  const ms = await timeMs(() => machine.run(['hook', 'claude'], { input }));
  silent.close();
  await machine.close();
  return {
    work: 'A permission hook with the hub silent',
    measured: `${ms.toFixed(0)} ms`,
    target: 'under 1 s',
    met: ms < 1000,
  };
}

function measureCost(machine: Machine): Row[] {
  const path = appendLines(transcriptPath(machine.root, 'large'));
  while (statSync(path).size < 100 * 2 ** 20) appendLines(path, ...many(100, transcriptStep).flat());
  const [probe, peakFile] = [join(machine.root, 'peak.cjs'), join(machine.root, 'peak')];
  const peak = "/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]";
  writeFileSync(probe, `const fs = require('fs'); process.on('exit', () => fs.writeFileSync('${peakFile}', ${peak}));`);
  const coldMs = median(
    [1, 2, 3].map(() => {
      rmSync(join(machine.home, 'agents', 'costs'), { recursive: true, force: true });
      return runMs(machine, [process.execPath, '-r', probe, programPath(), 'cost', '--transcript', path]);
    }),
  );
  const peakMb = Number(readFileSync(peakFile, 'utf8')) / 1024;
  const [without = 0, withCost = 0] = race([
    () => runMs(machine, notify('send', 'Done', '--session', 'no-transcript')),
    () => {
      appendLines(path, ...transcriptStep());
      return runMs(machine, notify('send', 'Done', '--session', 'large'));
    },
  ]);
  rmSync(path);
  return [
    {
      work: 'The cost of a 100 MB transcript, with no cache',
      measured: `${coldMs.toFixed(0)} ms, ${peakMb.toFixed(0)} MB`,
      target: 'under 1 s and 150 MB',
      met: coldMs < 1000 && peakMb < 150,
    },
    {
      work: 'What it then adds to a send, as it grows',
      measured: `${(withCost - without).toFixed(1)} ms`,
      target: 'under 15 ms',
      met: withCost - without < 15,
    },
  ];
}

async function measureMonitor(machine: Machine): Promise<Row> {
  for (let n = 0; n < 50; n++)
    appendLines(transcriptPath(machine.root, `idle-${n}`), ...transcriptStep(), lines.turnEnd());
  const tmux = (...args: string[]): string =>
    spawnSync('tmux', ['-S', join(machine.root, 'tmux'), ...args], { env: machine.env, encoding: 'utf8' }).stdout;
  const pid = Number(
    tmux('new-session', '-d', '-x', '160', '-y', '80', '-P', '-F', '#{pane_pid}', ...notify('monitor')),
  );
  try {
    await sleep(2000);
    if (!/5\d sessions/.test(tmux('capture-pane', '-p'))) throw new Error('the board does not show the sessions');
    const before = cpuMs(pid);
    await sleep(12_000);
    const percent = (cpuMs(pid) - before) / 120;
    const work = "`monitor`'s board, idle on 50 sessions";
    return { work, measured: `${percent.toFixed(2)}% of a core`, target: 'under 2%', met: percent < 2 };
  } finally {
    tmux('kill-server');
  }
}

export async function measure(): Promise<Row[]> {
  const hub = await spawnHub();
  const machine = createMachine({ AI_AGENT_URL: hub.url, AI_AGENT_TOKEN: hub.token });
  try {
    return [...measureHooks(machine), await measureHubAway(), ...measureCost(machine), await measureMonitor(machine)];
  } finally {
    await Promise.all([machine.close(), hub.stop()]);
  }
}

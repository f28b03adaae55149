import { execFileSync } from 'node:child_process';
import { ok } from '../../test/support/api.ts';
import { notifyProgram, spawnHub } from '../../test/support/hub-process.ts';
import { median, type Row, timeMs } from '../row.ts';

const rounds = 60;
const warmUpRounds = 10;
const targetRatio = 1.9;

export async function measure(): Promise<Row[]> {
  const hub = await spawnHub();
  try {
    const { id } = await hub.ask();
    await ok((await hub.pair()).post(`/api/events/${id}/answer`, { choice: 0 }));
    // A clean environment: NODE_EXTRA_CA_CERTS alone would slow every start of Node, and flatter the ratio.
    const env = { HOME: hub.home, NOTIFY_HOME: hub.home, CLAUDE_CODE_SESSION_ID: 'bench' };
    const runs = [
      { work: 'node -e 0', args: ['-e', '0'] },
      { work: 'notify send', args: [notifyProgram, 'send', 'Deploy finished'] },
      { work: 'notify ask --background', args: [notifyProgram, 'ask', '--background', 'Deploy?', 'Yes', 'No'] },
      { work: 'notify wait, already answered', args: [notifyProgram, 'wait', id] },
    ].map((run) => ({ ...run, timesMs: [] as number[] }));

    // Taking turns spreads the machine's noise over all of them alike.
    for (let round = -warmUpRounds; round < rounds; round++) {
      for (const { args, timesMs } of runs) {
        const ms = await timeMs(() => execFileSync(process.execPath, args, { env, stdio: 'pipe' }));
        if (round >= 0) timesMs.push(ms);
      }
    }
    const bareMs = median(runs[0]?.timesMs ?? []);
    return runs.slice(1).map(({ work, timesMs }) => {
      const ratio = median(timesMs) / bareMs;
      return {
        work: `\`${work}\`, median`,
        measured: `${median(timesMs).toFixed(0)} ms, ${ratio.toFixed(2)}× \`node -e 0\` (${bareMs.toFixed(0)} ms)`,
        target: `at most ${targetRatio}×`,
        met: ratio <= targetRatio,
      };
    });
  } finally {
    await hub.stop();
  }
}

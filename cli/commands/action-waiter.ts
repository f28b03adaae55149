import { MB } from '../../src/contract/limits.ts';
import { defineCommand } from '../command.ts';
import { readStdin } from '../input.ts';
import { holdActions } from '../send/action-waiter.ts';
import { stopSignal } from '../stop-signal.ts';

export const command = defineCommand({
  usage: ['action-waiter'],
  about: 'Hold the commands of `notify send --action-cmd`, which starts this by itself.',
  options: {},
  unlisted: true,
  async run() {
    const signal = stopSignal();
    await holdActions(JSON.parse(await readStdin(4 * MB)), signal);
  },
});

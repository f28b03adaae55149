import type { ChildProcess } from 'node:child_process';
import { type ChildExit, childExit } from './child-exit.ts';

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Passes requests to stop on to a child, for as long as it runs. */
export async function exitWithSignalsForwarded(child: ChildProcess): Promise<ChildExit> {
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends its keys' signals to the child itself, and many programs take a second one as "quit now".
    const isFromKeyboard = process.stdin.isTTY && (signal === 'SIGINT' || signal === 'SIGQUIT');
    if (!isFromKeyboard) child.kill(signal);
  };
  for (const signal of signals) process.on(signal, forward);
  const exit = await childExit(child);
  for (const signal of signals) process.off(signal, forward);
  return exit;
}

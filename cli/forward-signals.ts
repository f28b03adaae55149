import type { ChildProcess } from 'node:child_process';
import { type ChildExit, childExit } from './child-exit.ts';

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Starts a child, and passes requests to stop on to it for as long as it runs. */
export function withSignalsForwarded(start: () => ChildProcess): { child: ChildProcess; exited: Promise<ChildExit> } {
  let child: ChildProcess;
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends its keys' signals to the child itself, and many programs take a second one as "quit now".
    const isFromKeyboard = process.stdin.isTTY && (signal === 'SIGINT' || signal === 'SIGQUIT');
    if (!isFromKeyboard) child.kill(signal);
  };
  const stopForwarding = (): void => {
    for (const signal of signals) process.off(signal, forward);
  };
  // Before the start, or a signal just after it would end this process and leave the child running.
  for (const signal of signals) process.on(signal, forward);
  try {
    child = start();
  } catch (error) {
    stopForwarding();
    throw error;
  }
  return { child, exited: childExit(child).finally(stopForwarding) };
}

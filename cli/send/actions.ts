import { usageError } from '../command.ts';
import type { Connection } from '../connection.ts';
import type { Caller } from '../session.ts';

export interface Action {
  label: string;
  command: string;
}

/** All that the waiter needs. It gets this on stdin, so that no command shows in a process list or rests on disk. */
export interface ActionJob {
  id: string;
  title?: string;
  actions: Action[];
  caller: Caller;
  connection: Connection;
}

export function parseActions(specs: string[]): Action[] {
  if (specs.length > 3)
    throw usageError(`--action-cmd is given ${specs.length} times, and a push has room for 3 buttons.`);
  return specs.map((spec) => {
    const [label = '', command = ''] = spec.split(/::(.*)/s).map((part) => part.trim());
    if (!label || !command) throw usageError('--action-cmd must read "Title::command", as in "Merge::git merge fix".');
    return { label, command };
  });
}

/** The waiter outlives this process and its terminal, and inherits its folder and environment. */
export function startWaiter(job: ActionJob): Promise<void> {
  const { spawn } = process.getBuiltinModule('node:child_process');
  const waiter = spawn(process.execPath, [`${__dirname}/../bin/notify.cjs`, 'action-waiter'], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  waiter.unref();
  return new Promise((resolve, reject) => {
    waiter.on('error', reject);
    waiter.stdin.on('error', reject).end(JSON.stringify(job), () => resolve());
  });
}

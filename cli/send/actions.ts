import { usageError } from '../command.ts';
import type { Connection } from '../connection.ts';
import { startDetached } from '../own-program.ts';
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

export function startWaiter(job: ActionJob): Promise<void> {
  return startDetached(['action-waiter'], JSON.stringify(job));
}

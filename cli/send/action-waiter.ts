import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { HubEvent, PublishRequest } from '../../src/contract/event.ts';
import { childExit, describeExit } from '../child-exit.ts';
import { type Client, createClient } from '../client.ts';
import { answeredFirst, cancelEvent, markCollected, waitUntilClosed } from '../decision.ts';
import { homePath } from '../home.ts';
import { keepTrying } from '../keep-trying.ts';
import { draftEvent, publish } from '../publish.ts';
import type { Action, ActionJob } from './actions.ts';

type Outcome = Pick<PublishRequest, 'message' | 'type' | 'code'>;

const holdMs = 6 * 3_600_000;
const lateMs = 120_000;
const reportForMs = 3_600_000;

/**
 * Whether a tap reached us long after it was made, as when a laptop slept. Both signs must agree: the first alone may
 * be a wrong clock, and the second alone a fresh tap after an outage.
 */
export function isLateTap(answeredMs: number, lastSeenOpenMs: number, nowMs: number): boolean {
  return nowMs - answeredMs > lateMs && nowMs - lastSeenOpenMs > lateMs;
}

/** Nothing where the home folder is read-only, as in some sandboxes. */
function openLog(path: string): number | undefined {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return openSync(path, 'w', 0o600);
  } catch {
    return undefined;
  }
}

/** The output may hold secrets, so it stays on this machine, and only after a failure. */
async function runAction(id: string, { label, command }: Action): Promise<Outcome> {
  const logPath = homePath('actions', `${id}.log`);
  const log = openLog(logPath);
  const exit = await childExit(
    spawn(command, { shell: true, stdio: ['ignore', log ?? 'ignore', log ?? 'ignore'], windowsHide: true }),
  );
  if (log !== undefined) closeSync(log);
  const message = `“${label}” ${describeExit(exit)}.`;
  if (exit.status !== 0) {
    return {
      type: 'error',
      code: 'action.failed',
      message: log === undefined ? message : `${message} Its output is in ${logPath}`,
    };
  }
  rmSync(logPath, { force: true });
  return { type: 'success', code: 'action.finished', message };
}

async function report(
  client: Client,
  { title, caller }: ActionJob,
  outcome: Outcome,
  signal: AbortSignal,
): Promise<void> {
  // Unless it is automatic, a send says that its agent is running again.
  const draft = draftEvent({ kind: 'send', title, automatic: true, ...outcome }, caller);
  const endMs = Date.now() + reportForMs;
  const givesUp = (): boolean => signal.aborted || Date.now() > endMs;
  await keepTrying(() => publish(client, draft), { everyMs: 2000, givesUp, signal });
}

/** Takes the buttons down. Resolves to the event if a tap got there first. */
function withdraw(client: Client, id: string): Promise<HubEvent | undefined> {
  return cancelEvent(client, id, 'The waiter that held its commands has quit.').then(() => undefined, answeredFirst);
}

/** Waits for one tap, runs its command once, and reports how that went. Aborting takes the buttons down. */
export async function holdActions(job: ActionJob, signal: AbortSignal): Promise<void> {
  const client = createClient(job.connection);
  let lastSeenOpenMs = Date.now();
  const onOpen = ({ receipt }: HubEvent): void => {
    if (!receipt.hubAway) lastSeenOpenMs = Date.now();
  };
  const closed = await waitUntilClosed(client, job.id, { timeoutMs: holdMs, signal, onOpen }).catch(() => undefined);
  const event = closed ?? (await withdraw(client, job.id));
  const action = job.actions[event?.answer?.choice ?? -1];
  if (!event || !action) return;

  if (!closed || isLateTap(Date.parse(event.receipt.answeredAt ?? ''), lastSeenOpenMs, Date.now())) {
    const message = `“${action.label}” was not run: the tap reached ${job.caller.host} too late.`;
    return report(client, job, { type: 'warn', code: 'action.skipped', message }, signal);
  }
  const [outcome] = await Promise.all([runAction(job.id, action), markCollected(client, event)]);
  await report(client, job, outcome, signal);
}

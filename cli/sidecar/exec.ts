import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { delimiter, dirname, join } from 'node:path';
import { describeExit } from '../child-exit.ts';
import { CliError } from '../command.ts';
import { sidecarFile } from '../connection.ts';
import { withSignalsForwarded } from '../forward-signals.ts';
import { homePath, readHomeJson, writeFileAtomically } from '../home.ts';
import { programs } from '../launch.ts';
import { note } from '../output.ts';
import { ownProgram } from '../own-program.ts';
import { shellQuote } from '../shell-quote.ts';

/** A folder of scripts that run this very installation with this very Node, whatever the agent's PATH holds. */
function writeLaunchers(): string {
  const folder = homePath('bin');
  const installed = dirname(ownProgram());
  for (const program of Object.keys(programs)) {
    const line = [process.execPath, join(installed, `${program}.cjs`)];
    const options = { mode: 0o700, durable: false };
    writeFileAtomically(join(folder, program), `#!/bin/sh\nexec ${line.map(shellQuote).join(' ')} "$@"\n`, options);
    if (process.platform === 'win32')
      writeFileAtomically(join(folder, `${program}.cmd`), `@"${line.join('" "')}" %*\r\n`, options);
  }
  return folder;
}

/** Runs an agent against this machine's sidecar, and resolves to its exit status. */
export async function execAgent(program: string, args: string[], session: string = randomUUID()): Promise<number> {
  const sidecar = readHomeJson<{ outboxUrl: string; outboxToken: string }>(sidecarFile);
  if (!sidecar) throw new CliError(`no sidecar has run from ${homePath()} yet. Start one with \`notify sidecar\`.`);
  // These two outrank the new id, and would be those of an agent that starts this one.
  const { CLAUDE_CODE_SESSION_ID: _claude, CODEX_THREAD_ID: _codex, PATH, ...inherited } = process.env;
  const env = {
    ...inherited,
    AI_AGENT_OUTBOX_URL: sidecar.outboxUrl,
    AI_AGENT_OUTBOX_TOKEN: sidecar.outboxToken,
    CLAUDE_SESSION_ID: session,
    PATH: [writeLaunchers(), PATH].filter(Boolean).join(delimiter),
  };
  const exit = await withSignalsForwarded(() => spawn(program, args, { stdio: 'inherit', env })).exited;
  if (exit.error) note(`notify sidecar: ${program} ${describeExit(exit)}.`);
  return exit.status;
}

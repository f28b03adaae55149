import { homePath } from '../../home.ts';
import { ownProgram } from '../../own-program.ts';
import { shellQuote } from '../../shell-quote.ts';
import type { HookAgent } from '../hooks/hook-input.ts';

/** How an agent's settings name this program. */
export interface Launcher {
  /** For the MCP server. */
  program: { command: string; args: string[] };
  /** For the hooks, as a line for the shell. */
  hookCommand: string;
  /** The script that `program` names, where one is needed. */
  script?: { path: string; text: string };
}

function scriptText(): string {
  return `#!/bin/sh
# Written by \`notify setup\`. Upgrades move Node and the package, so each is looked for on PATH once it has gone.
[ -n "$NOTIFY_HOME" ] || export NOTIFY_HOME=${shellQuote(homePath())}
node=${shellQuote(process.execPath)}
entry=${shellQuote(ownProgram())}
[ -x "$node" ] || node=$(command -v node)
[ -n "$node" ] && [ -f "$entry" ] && exec "$node" "$entry" "$@"
# Other programs are called notify, and none is called notify-done.
[ -n "$node" ] && sibling=$(command -v notify-done) && exec "\${sibling%-done}" "$@"
echo "notify or Node is no longer installed. Install notify-hub again, or take $0 out of the agent's settings." >&2
[ "$1" = hook ]
`;
}

/**
 * Version managers keep Node, and every global package, under a path with the version in it. So the settings name a
 * script in `NOTIFY_HOME`. Windows has no `sh`, and there npm's global folder does not move.
 */
export function launcherFor(agent: HookAgent): Launcher {
  if (process.platform === 'win32') {
    const entry = ownProgram().replaceAll('\\', '/');
    return { program: { command: 'node', args: [entry, 'mcp'] }, hookCommand: `node "${entry}" hook ${agent}` };
  }
  const path = homePath('agents', `notify-${agent}`);
  return {
    program: { command: path, args: ['mcp'] },
    // Without `exec`, Debian's `sh` stays as the parent, and a signal from the agent ends only that.
    hookCommand: `exec ${shellQuote(path)} hook ${agent}`,
    script: { path, text: scriptText() },
  };
}

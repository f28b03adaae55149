import { join } from 'node:path';

/** The real path of `dist/bin/notify.cjs`, whichever program or link started the bundle in `dist/commands`. */
export function ownProgram(): string {
  return join(__dirname, '..', 'bin', 'notify.cjs');
}

/** Starts a command that outlives this process and its terminal, in the same folder and environment. */
export function startDetached(args: string[], input = ''): Promise<void> {
  // Few runs come here, and loading the module would slow them all.
  const { spawn } = process.getBuiltinModule('node:child_process');
  const child = spawn(process.execPath, [ownProgram(), ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  child.unref();
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.stdin.on('error', reject).end(input, () => resolve());
  });
}

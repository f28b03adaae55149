import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import type { Identity } from '../../src/contract/access.ts';
import { KB } from '../../src/contract/limits.ts';
import { createClient } from '../client.ts';
import { CliError, defineCommand, expectArgs, usageError } from '../command.ts';
import { findConnection, isLoopbackUrl, loginFile, normalizeUrl } from '../connection.ts';
import { homePath, writeHomeJson } from '../home.ts';
import { readStdin } from '../input.ts';
import { note } from '../output.ts';

/** With no output stream, readline turns the terminal's echo off and shows nothing itself. */
async function promptForToken(): Promise<string> {
  const lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write('Paste the token from `notify token create NAME`: ');
  for await (const line of lines) {
    lines.close();
    process.stderr.write('\n');
    return line;
  }
  return '';
}

async function readToken(): Promise<string> {
  const token = (process.stdin.isTTY ? await promptForToken() : await readStdin(4 * KB)).trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw usageError('stdin must hold one token and nothing else. `notify token create NAME` on the hub prints one.');
}

export const command = defineCommand({
  usage: ['login URL', 'login --remove'],
  about: `Point this machine's agents at a hub.
The agent token is read from stdin, and tried before anything is saved.`,
  options: { remove: { type: 'boolean', help: 'Forget the saved hub and token' } },
  async run({ remove }, args) {
    if (remove) {
      expectArgs(args);
      return rmSync(homePath(loginFile), { force: true });
    }
    const url = normalizeUrl('URL', expectArgs(args, 'URL')[0]);
    const token = await readToken();
    const { kind, name } = await createClient({ url, token, via: 'hub', source: 'the command line' }).get<Identity>(
      '/api/me',
    );
    if (kind !== 'agent' && kind !== 'reader') {
      throw new CliError(
        `that is the ${kind} token, which agents must not hold. \`notify token create NAME\` makes an agent token.`,
      );
    }
    writeHomeJson(loginFile, { url, token });
    note(`Logged in to ${url} as ${name}.`);
    if (url.startsWith('http:') && !isLoopbackUrl(url)) {
      note(
        'The token travels unencrypted to this address. Use https, unless the network encrypts it, as Tailscale does.',
      );
    }
    const { source } = findConnection();
    if (source !== homePath(loginFile)) note(`${source} is set, and overrides this login.`);
  },
});

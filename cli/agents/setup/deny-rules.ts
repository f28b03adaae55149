import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { adminTokenFile } from '../../../src/contract/access.ts';
import { homePath } from '../../home.ts';
import { settingsFile } from '../settings.ts';

/** With these an agent could pair a device of its own, read the hub's data, or undo these rules. */
const ownerCommands = ['pair', 'device', 'token', 'worker', 'backup', 'restore', 'serve', 'service', 'setup'];

export function hasAdminToken(): boolean {
  const { NOTIFY_ADMIN_TOKEN, NOTIFY_ADMIN_TOKEN_FILE } = process.env;
  return Boolean(NOTIFY_ADMIN_TOKEN || NOTIFY_ADMIN_TOKEN_FILE) || existsSync(homePath(adminTokenFile));
}

/** In a rule, `//` starts an absolute path, and the rest is a gitignore pattern. */
function pathPattern(path: string): string {
  const posix = path.replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`).replaceAll('\\', '/');
  return `/${posix.replace(/[*?[\]]/g, '\\$&')}`;
}

/** `hub.json` stays readable: Claude Code applies these rules to its sandbox too, where the CLI needs that file. */
export function claudeDenyRules(): string[] {
  const { NOTIFY_ADMIN_TOKEN_FILE: tokenFile } = process.env;
  const tokens = [homePath(adminTokenFile), ...(tokenFile ? [resolve(tokenFile)] : [])].map(pathPattern);
  // The `*` takes in the copy of the database that an upgrade keeps.
  const secrets = [...new Set(tokens), `${pathPattern(homePath('database'))}*/**`];
  return [
    ...ownerCommands.map((name) => `Bash(notify ${name}:*)`),
    ...secrets.flatMap((pattern) => [`Read(${pattern})`, `Edit(${pattern})`]),
    `Edit(${pathPattern(homePath(settingsFile))})`,
  ];
}

export function codexRules(): string {
  return `prefix_rule(pattern = ["notify", ${JSON.stringify(ownerCommands)}], decision = "forbidden")\n`;
}

export function geminiPolicy(): string {
  const commandPrefix = ownerCommands.map((name) => `notify ${name}`);
  return `${stringify({ rule: [{ toolName: 'run_shell_command', commandPrefix, decision: 'deny', priority: 900 }] }).trim()}\n`;
}

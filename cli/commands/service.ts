import { resolve, sep } from 'node:path';
import { patienceMs } from '../client.ts';
import { CliError, defineCommand, expectArgs, expectOneOf, jsonOption, usageError } from '../command.ts';
import { normalizeUrl } from '../connection.ts';
import { homePath, writeFileAtomically } from '../home.ts';
import { print, printJson } from '../output.ts';
import { ownProgram } from '../own-program.ts';
import type { Service } from '../service/definition.ts';
import { launchdAgent } from '../service/launchd.ts';
import { systemdUnit } from '../service/systemd.ts';
import { readIdentity } from '../sidecar/identity.ts';
import { type PlaceFlags, placeOf } from '../sidecar/place.ts';

const managers = { systemd: systemdUnit, launchd: launchdAgent };
const managerOfPlatform: Record<string, string> = { linux: 'systemd', darwin: 'launchd' };

const flagsOf = { hub: ['public-url'], sidecar: ['host', 'port', 'advertise'] } as const;

const keptVariables = {
  hub: /^(?:NOTIFY_(?!BACKGROUND$)\w+|NODE_EXTRA_CA_CERTS|TZ|PG[A-Z]+)$/,
  sidecar: /^(?:NOTIFY_TIMEOUT|NODE_EXTRA_CA_CERTS|TZ)$/,
};

/** A service starts in another folder, so paths are made absolute. */
function currentSettings(name: Service['name']): Service['env'] {
  const kept = Object.entries(process.env)
    .filter(([variable, value]) => value && keptVariables[name].test(variable))
    .map(([variable, value = '']) => [variable, /FILE$|_CERTS$/.test(variable) ? resolve(value) : value.trim()]);
  return { ...Object.fromEntries(kept.sort()), NOTIFY_HOME: homePath() };
}

/** Without its flags a sidecar would go back to loopback, where its hub no longer finds it. */
function sidecarFlags({ host, port, advertise }: PlaceFlags): PlaceFlags {
  const given = { host, port, advertise };
  return placeOf((host ?? port ?? advertise) === undefined ? (readIdentity()?.flags ?? {}) : given).flags;
}

function installedProgram(): string {
  const program = ownProgram();
  if (!program.split(sep).includes('_npx')) return program;
  throw new CliError("This notify runs from npx's cache, which npm may empty. Install it, and run this again.");
}

/** A service that fails at its start is restarted without end, and says why only in its log. */
async function assertStartable({ name, command, env }: Service): Promise<void> {
  for (const [what, text] of Object.entries({ ...env, 'The command': command.join() })) {
    if (/\p{Cc}/u.test(text)) throw usageError(`${what} holds a line break or another control character.`);
  }
  try {
    if (name === 'sidecar') patienceMs();
    else (await import('../../src/programs/check-config.ts')).checkConfig(homePath(), env);
  } catch (error) {
    throw usageError(`nothing was written, since the ${name} would not start. ${(error as Error).message}`);
  }
}

export const command = defineCommand({
  usage: [
    'service install hub [--public-url URL]',
    'service install sidecar [--host HOST] [--port PORT] [--advertise HOST]',
  ],
  about: `Keep the hub or a sidecar running, as a service of your user.
It writes a systemd unit or a launchd agent with this shell's settings, and prints the commands that start it.
A sidecar that is given no flags keeps those with which it last ran.`,
  options: {
    'public-url': { type: 'string', value: 'URL', help: 'As for `notify serve`' },
    host: { type: 'string', value: 'HOST', help: 'As for `notify sidecar`' },
    port: { type: 'string', value: 'PORT', help: 'As for `notify sidecar`' },
    advertise: { type: 'string', value: 'HOST[:PORT]', help: 'As for `notify sidecar`' },
    manager: { type: 'string', value: 'NAME', help: "systemd or launchd (default: this system's)" },
    'dry-run': { type: 'boolean', help: 'Print the file, and write nothing' },
    json: jsonOption,
  },
  async run(flags, args) {
    const [action, which] = expectArgs(args, 'install', 'hub or sidecar');
    expectOneOf('The action', action, ['install']);
    const name = expectOneOf('The service', which, ['hub', 'sidecar']);
    const stray = flagsOf[name === 'hub' ? 'sidecar' : 'hub'].find((flag) => flags[flag] !== undefined);
    if (stray) throw usageError(`--${stray} is not a flag of the ${name}.`);
    if (flags['public-url']) normalizeUrl('--public-url', flags['public-url']);
    const manager = flags.manager ?? managerOfPlatform[process.platform];
    if (!manager)
      throw new CliError('This system has neither systemd nor launchd. Start notify from its own scheduler.');

    const kept = name === 'hub' ? { 'public-url': flags['public-url'] } : sidecarFlags(flags);
    const passed = Object.entries(kept).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value]));
    const service: Service = {
      name,
      command: [process.execPath, installedProgram(), name === 'hub' ? 'serve' : 'sidecar', ...passed],
      env: currentSettings(name),
    };
    await assertStartable(service);

    const { path, text, steps } = managers[expectOneOf('--manager', manager, ['systemd', 'launchd'])](service);
    if (flags['dry-run']) return flags.json ? printJson({ path, text, steps }) : print(text.trimEnd());
    writeFileAtomically(path, text);
    if (flags.json) return printJson({ path, steps });
    return print(`Wrote ${path}\n\nStop any ${name} that you started by hand, and then:\n\n  ${steps.join('\n  ')}`);
  },
});

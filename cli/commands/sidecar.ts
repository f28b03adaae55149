import { once } from 'node:events';
import { isLoopbackAddress, parseTicket } from '../../src/contract/worker-ticket.ts';
import {
  CliError,
  defineCommand,
  expectArgs,
  expectOneOf,
  type Flags,
  jsonOption,
  type Options,
  usageError,
} from '../command.ts';
import { note, print, printJson } from '../output.ts';
import { findCaller, sessionOption } from '../session.ts';
import { execAgent } from '../sidecar/exec.ts';
import { readIdentity } from '../sidecar/identity.ts';
import { type CollectorPlace, isWildcard, placeOf } from '../sidecar/place.ts';
import { stopSignal } from '../stop-signal.ts';

const options = {
  host: {
    type: 'string',
    value: 'HOST',
    help: 'Where to listen for the hub (default: 127.0.0.1; 0.0.0.0 is everywhere)',
  },
  port: { type: 'string', value: 'PORT', help: 'The port for the hub (default: 8097; 0 chooses one, once)' },
  advertise: { type: 'string', value: 'HOST[:PORT]', help: 'The address by which the hub reaches this machine' },
  session: { ...sessionOption, help: 'With exec: the session id (default: a new one)' },
  json: jsonOption,
} as const satisfies Options;

/** A ticket in a service's log would let whoever reads the log answer this machine's agents. */
async function showPairing(ticket: string, { host, flags }: CollectorPlace): Promise<void> {
  const { address } = parseTicket(ticket);
  note(`The sidecar is running, and waits for its hub at ${address}.`);
  // An advertised loopback address is the near end of a tunnel.
  if (!flags.advertise && isLoopbackAddress(address))
    note('Only this machine can reach that. For a hub elsewhere, add --host 0.0.0.0.');
  if (!flags.advertise && isWildcard(host))
    note('If the hub knows this machine by another address, give it as --advertise.');
  if (!process.stdout.isTTY) return note('`notify sidecar ticket` prints the ticket for `notify worker add`.');
  await print(`\nOnce, on the hub's machine (or paste the ticket in Settings):\n`);
  await print(`  notify worker add ${findCaller().host} '${ticket}'\n`);
}

async function serve({ host, port, advertise, json }: Flags<typeof options>): Promise<void> {
  const place = placeOf({ host, port, advertise });
  const { startSidecar } = await import('../sidecar/sidecar.ts');
  const stopped = once(stopSignal(), 'abort');
  const { outboxUrl, outboxToken, ticket, link, stop } = await startSidecar(place);
  link.news.on('connected', () => note('The hub is connected.'));
  link.news.on('away', () => note('The hub is away. Requests are kept until it is back.'));
  try {
    if (json) await printJson({ outboxUrl, outboxToken, ticket });
    else await showPairing(ticket, place);
    await stopped;
  } finally {
    link.news.removeAllListeners();
    await stop();
  }
}

async function printTicket(json?: boolean): Promise<void> {
  const ticket = readIdentity()?.ticket;
  if (!ticket) throw new CliError('no sidecar has run here yet. Start one with `notify sidecar --host 0.0.0.0`.');
  await (json ? printJson({ ticket }) : print(ticket));
}

export const command = defineCommand({
  usage: ['sidecar [--host H] [--port P] [--advertise H]', 'sidecar ticket', 'sidecar exec -- COMMAND…'],
  about: `Run the outbox through which this machine's agents reach a hub elsewhere.
It never calls the hub: the hub connects to it, once \`notify worker add\` there has been given its ticket.
Commands on this machine then find it by themselves. \`exec\` also gives COMMAND its variables, a session id and notify on the PATH.`,
  options,
  async run(flags, [action, ...args]) {
    if (action === undefined) return serve(flags);
    if (expectOneOf('the action', action, ['ticket', 'exec']) === 'ticket') {
      expectArgs(args);
      return printTicket(flags.json);
    }
    const [program, ...rest] = args;
    if (!program) throw usageError('COMMAND is missing, as in `notify sidecar exec -- claude`.');
    return execAgent(program, rest, flags.session);
  },
});

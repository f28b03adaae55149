import { pathOf } from '../../src/contract/agent-routes.ts';
import { ApiError } from '../../src/contract/errors.ts';
import { limits } from '../../src/contract/limits.ts';
import { parseTicket } from '../../src/contract/worker-ticket.ts';
import { type Worker, workersPath } from '../../src/contract/workers.ts';
import { connect, patienceMs } from '../client.ts';
import { CliError, defineCommand, expectArgs, expectOneOf, jsonOption } from '../command.ts';
import { formatTable, formatTime, oneLine } from '../format.ts';
import { readStdin } from '../input.ts';
import { note, print, printJson } from '../output.ts';

/** The hub tries the worker before it answers. */
const connectMs = 20_000;

async function add(name: string, given: string, json?: boolean): Promise<void> {
  const ticket = given === '-' ? await readStdin(limits.urlChars) : given;
  parseTicket(ticket);
  const { status, body: worker } = await connect('admin')
    .request<Worker>('POST', workersPath, { json: { name, ticket }, timeoutMs: connectMs + patienceMs() })
    .catch((error: unknown) => {
      // The ticket is well formed, so this is a failure to connect and no wrong usage.
      throw error instanceof ApiError && error.details.path === 'ticket' ? new CliError(error.message) : error;
    });
  if (json) await printJson(worker);
  note(`${status === 201 ? 'Added the worker' : 'The hub now reaches'} ${worker.name} at ${worker.address}.`);
  if (worker.warning) note(`Warning: ${worker.warning}`);
}

function remarksOn({ name, problem, setAside }: Worker): string[] {
  const refused = setAside.map(({ at, what, reason }) => `set aside ${what} at ${formatTime(at)}: ${reason}`);
  return [...(problem ? [problem] : []), ...refused].map((remark) => oneLine(`${name}: ${remark}`));
}

async function list(json?: boolean): Promise<void> {
  const { items } = await connect('admin').get<{ items: Worker[] }>(workersPath);
  if (json) return printJson(items);
  if (items.length === 0) return note('No worker is added yet. `notify sidecar --help` on one says how to.');
  const rows = items.map(({ name, address, online, lastSeenAt, queued, version }) => [
    name,
    address,
    online ? 'online' : `last seen ${formatTime(lastSeenAt)}`,
    String(queued),
    version,
  ]);
  const table = formatTable([['NAME', 'ADDRESS', 'STATE', 'QUEUED', 'VERSION'], ...rows]);
  await print([table, items.flatMap(remarksOn).join('\n')].filter(Boolean).join('\n\n'));
}

async function remove(name: string, json?: boolean): Promise<void> {
  const path = pathOf(`${workersPath}/:id`, name);
  const { body: worker } = await connect('admin').request<Worker>('DELETE', path, { repeatable: false });
  if (json) await printJson(worker);
  note(`Removed the worker ${worker.name}. What its outbox still holds stays on that machine.`);
}

export const command = defineCommand({
  usage: ['worker add NAME TICKET', 'worker list', 'worker remove NAME'],
  about: `Add, list or remove the machines whose outbox the hub collects.
TICKET is what \`notify sidecar\` prints on that machine; - reads it from stdin. Adding a name again changes its address.`,
  options: { json: jsonOption },
  async run({ json }, [given = 'list', ...args]) {
    const action = expectOneOf('the action', given, ['add', 'list', 'remove']);
    if (action === 'add') return add(...expectArgs(args, 'NAME', 'TICKET'), json);
    if (action === 'remove') return remove(...expectArgs(args, 'NAME'), json);
    expectArgs(args);
    return list(json);
  },
});

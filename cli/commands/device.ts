import type { Device } from '../../src/contract/access.ts';
import { pathOf } from '../../src/contract/agent-routes.ts';
import { connect } from '../client.ts';
import { defineCommand, expectArgs, expectOneOf, jsonOption } from '../command.ts';
import { formatTable, formatTime } from '../format.ts';
import { note, print, printJson } from '../output.ts';

async function list(json?: boolean): Promise<void> {
  const { items } = await connect('admin').get<{ items: Device[] }>('/api/devices');
  if (json) return printJson(items);
  if (items.length === 0) return note('No device is paired. `notify pair` shows how to pair one.');
  const rows = items.map(({ name, pairedAt, lastSeenAt }) => [name, formatTime(pairedAt), formatTime(lastSeenAt)]);
  await print(formatTable([['NAME', 'PAIRED', 'LAST SEEN'], ...rows]));
}

export const command = defineCommand({
  usage: ['device list', 'device revoke NAME'],
  about: `List the paired devices, or revoke one.
A revoked device gets no more pushes, and its buttons stop working.`,
  options: { json: jsonOption },
  async run({ json }, [action = 'list', ...args]) {
    if (expectOneOf('the action', action, ['list', 'revoke']) === 'list') {
      expectArgs(args);
      return list(json);
    }
    const [name] = expectArgs(args, 'NAME');
    await connect('admin').request('DELETE', pathOf('/api/devices/:id', name), { repeatable: false });
    note(`Revoked the device ${name}.`);
  },
});

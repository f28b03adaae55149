import type { AgentToken } from '../../src/contract/access.ts';
import { pathOf } from '../../src/contract/agent-routes.ts';
import { connect } from '../client.ts';
import { defineCommand, expectArgs, expectOneOf, jsonOption } from '../command.ts';
import { formatTable, formatTime } from '../format.ts';
import { note, print, printJson } from '../output.ts';

async function create(name: string, read?: boolean, json?: boolean): Promise<void> {
  const created = await connect('admin').post<AgentToken & { token: string }>('/api/tokens', { name, read });
  if (json) return printJson(created);
  await print(created.token);
  note("It is shown only this once. Give it to `notify login URL` on the agent's machine.");
}

async function list(json?: boolean): Promise<void> {
  const { items } = await connect('admin').get<{ items: AgentToken[] }>('/api/tokens');
  if (json) return printJson(items);
  const rows = items.map(({ name, read, createdAt, lastUsedAt }) => [
    name,
    read ? 'all events' : 'its own',
    formatTime(createdAt),
    lastUsedAt ? formatTime(lastUsedAt) : 'never',
  ]);
  await print(formatTable([['NAME', 'READS', 'CREATED', 'LAST USED'], ...rows]));
}

async function revoke(name: string): Promise<void> {
  await connect('admin').request('DELETE', pathOf('/api/tokens/:id', name), { repeatable: false });
  note(`Revoked the token ${name}.`);
}

export const command = defineCommand({
  usage: ['token create NAME [--read]', 'token list', 'token revoke NAME'],
  about: `Create, list or revoke agent tokens.
An agent token creates events and reads its own. It can never answer.`,
  options: {
    read: { type: 'boolean', help: 'The new token may also list all events and follow the feed, as `watch` does' },
    json: jsonOption,
  },
  async run({ read, json }, [given = 'list', ...args]) {
    const action = expectOneOf('the action', given, ['create', 'list', 'revoke']);
    if (action === 'list') {
      expectArgs(args);
      return list(json);
    }
    const [name] = expectArgs(args, 'NAME');
    return action === 'create' ? create(name, read, json) : revoke(name);
  },
});

import { equal } from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { programPath } from '../../test/support/cli.ts';
import { type Feature, measureGrowth } from '../growth/compare.ts';
import { answeredAsk, answeredForm, answeredWithFile, pendingAsk, saved, type World } from '../growth/world.ts';

type Connected = World & { client: Client };

async function connect({ machine: { cwd, env } }: World): Promise<Client> {
  const client = new Client({ name: 'claude-code', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [programPath(), 'mcp'], cwd, env }));
  return client;
}

/** Calls a tool with what `make` makes of the input, and expects this status. */
function tool(
  name: string,
  grows: Feature[1],
  status: string,
  make: (world: World, input) => unknown,
): Feature<Connected> {
  return [
    `\`${name}\``,
    grows,
    async (world, input) => {
      const request = { name, arguments: await make(world, input) };
      return async () => {
        const { content, isError } = await world.client.callTool(request);
        equal(isError ? content[0].text : JSON.parse(content[0].text).status, status);
      };
    },
  ];
}

const form = (_: World, fields: object[]) => ({ title: 'Review', fields, waitSeconds: 0 });
const idOf = (make) => async (world: World, input) => ({ id: await make(world, input) });

const features: Feature<Connected>[] = [
  [
    'start, until the tools are listed',
    'events in the history',
    (world) => async () => {
      const client = await connect(world);
      equal((await client.listTools()).tools.length, 6);
      return () => client.close();
    },
  ],
  tool('send', 'message', 'sent', (_, message) => ({ message })),
  tool('send', 'file', 'sent', (world, bytes) => ({ message: 'Done', image: saved(world, 'shot.png', bytes) })),
  tool('ask', 'message', 'pending', (_, question) => ({ question, options: ['Yes', 'No'], waitSeconds: 0 })),
  tool('form', 'fields', 'pending', form),
  tool('form', 'options', 'pending', form),
  tool('form', 'HTML block', 'pending', form),
  tool('wait', 'message', 'answered', idOf(answeredAsk)),
  tool('wait', 'fields', 'answered', idOf(answeredForm)),
  tool('wait', 'file', 'answered', idOf(answeredWithFile)),
  tool('cancel', 'message', 'cancelled', idOf(pendingAsk)),
  tool('status', 'message', 'pending', idOf(pendingAsk)),
];

export const measure = () =>
  measureGrowth('MCP', features, async (world) => {
    const client = await connect(world);
    world.onStop(() => client.close());
    return { ...world, client };
  });

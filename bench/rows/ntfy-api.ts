// Checks that the table which the hub's own test passes is what a real ntfy answers.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { spawnHub } from '../../test/support/hub-process.ts';
import { ntfyTable, outcomeOf } from '../../test/support/ntfy-table.ts';
import { ntfyProgram, startNtfy } from '../ntfy.ts';
import type { Row } from '../row.ts';

/** A server that, like the hub, takes nothing without a token. */
async function startClosedNtfy() {
  let config = '';
  const ntfy = await startNtfy((folder) => {
    config = join(folder, 'server.yml');
    return {
      'cache-file': join(folder, 'cache.db'),
      'attachment-cache-dir': join(folder, 'files'),
      'auth-file': join(folder, 'auth.db'),
      'auth-default-access': 'deny-all',
    };
  });
  const manage = (command: string, ...args: string[]): string =>
    execFileSync(ntfyProgram(), [command, '--config', config, ...args], {
      env: { NTFY_PASSWORD: 'for-this-run' },
      encoding: 'utf8',
    });
  manage('user', 'add', '--role', 'admin', 'me');
  return { ...ntfy, token: /tk_\w+/.exec(manage('token', 'add', 'me'))?.[0] ?? '' };
}

async function compareTable(hub: { url: string; token: string }): Promise<Row> {
  const ntfy = await startClosedNtfy();
  const wrong: string[] = [];
  try {
    for (const { name, request, outcome, ntfy: different } of ntfyTable) {
      for (const [who, server, expected] of [
        ['hub', hub, outcome] as const,
        ['ntfy', ntfy, different ?? outcome] as const,
      ]) {
        const got = await outcomeOf(server.url, server.token, request);
        if (!isDeepStrictEqual(got, expected)) wrong.push(`${who}, ${name}: ${JSON.stringify(got).slice(0, 200)}`);
      }
    }
  } finally {
    await ntfy.stop();
  }
  const listed = ntfyTable.filter((row) => row.ntfy).length;
  return {
    work: `${ntfyTable.length} ntfy requests, to the hub and to ntfy`,
    measured: wrong.join('; ') || `${ntfyTable.length - listed} alike, ${listed} differ as listed`,
    target: 'no unlisted difference',
    met: wrong.length === 0,
  };
}

async function runClient(hub: Awaited<ReturnType<typeof spawnHub>>): Promise<Row> {
  const flags = [
    ['--title', 'Café', '--priority', 'high', '--tags', 'tada,ci', '--markdown'],
    ['--actions', 'view, Logs, https://ci.example/7', '--delay', '30m'],
    ['--file', 'package.json'],
  ];
  const stored: string[] = [];
  for (const more of flags) {
    const args = ['publish', '--token', hub.token, ...more, `${hub.url}/client`, 'Done'];
    const { id } = JSON.parse(execFileSync(ntfyProgram(), args, { env: { HOME: hub.home }, encoding: 'utf8' }));
    const { body } = await hub.agent.get(`/api/events/ntf_${id}`);
    stored.push([body.message, body.title, body.links?.[0].label, body.attachment?.name].filter(Boolean).join());
  }
  const met = isDeepStrictEqual(stored, ['Done,🎉 Café', 'Done,client,Logs', 'Done,client,package.json']);
  return {
    work: '`ntfy publish` to the hub',
    measured: met ? 'all stored' : stored.join('; '),
    target: 'all stored',
    met,
  };
}

export async function measure(): Promise<Row[]> {
  const hub = await spawnHub();
  try {
    return [await compareTable(hub), await runClient(hub)];
  } finally {
    await hub.stop();
  }
}
